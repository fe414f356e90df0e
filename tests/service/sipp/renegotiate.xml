<?xml version="1.0"?>
<scenario name="PCMA with keys on type 96; hold; a refused change; resume with no offer; BYE">
  <send retrans="500"><![CDATA[
      INVITE sip:agent@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      From: <sip:[number]@[local_ip]>;tag=[pid]
      To: <sip:agent@[remote_ip]>
      Call-ID: [call_id]
      CSeq: 1 INVITE
      Contact: <sip:[local_ip]:[local_port]>
      Max-Forwards: 70
      Content-Type: application/sdp
      Content-Length: [len]

      v=0
      o=- 1 1 IN IP4 [local_ip]
      s=-
      c=IN IP4 [media_ip]
      t=0 0
      m=audio [media_port] RTP/AVP 18 8 96
      a=rtpmap:96 telephone-event/8000
  ]]></send>
  <recv response="100"/>
  <recv response="180"/>
  <recv response="200"><action>
    <ereg regexp="RTP/AVP 8 96" search_in="body" check_it="true" assign_to="seen"/>
  </action></recv>
  <send><![CDATA[
      ACK sip:agent@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      From: <sip:[number]@[local_ip]>;tag=[pid]
      To: <sip:agent@[remote_ip]>[peer_tag_param]
      Call-ID: [call_id]
      CSeq: 1 ACK
      Contact: <sip:[local_ip]:[local_port]>
      Max-Forwards: 70
      Content-Length: 0
  ]]></send>
  <send retrans="500"><![CDATA[
      INVITE sip:agent@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      From: <sip:[number]@[local_ip]>;tag=[pid]
      To: <sip:agent@[remote_ip]>[peer_tag_param]
      Call-ID: [call_id]
      CSeq: 2 INVITE
      Contact: <sip:[local_ip]:[local_port]>
      Max-Forwards: 70
      Content-Type: application/sdp
      Content-Length: [len]

      v=0
      o=- 1 2 IN IP4 [local_ip]
      s=-
      c=IN IP4 [media_ip]
      t=0 0
      m=audio [media_port] RTP/AVP 18 8 96
      a=rtpmap:96 telephone-event/8000
      a=sendonly
  ]]></send>
  <recv response="200"><action>
    <ereg regexp="a=recvonly" search_in="body" check_it="true" assign_to="seen"/>
  </action></recv>
  <send><![CDATA[
      ACK sip:agent@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      From: <sip:[number]@[local_ip]>;tag=[pid]
      To: <sip:agent@[remote_ip]>[peer_tag_param]
      Call-ID: [call_id]
      CSeq: 2 ACK
      Contact: <sip:[local_ip]:[local_port]>
      Max-Forwards: 70
      Content-Length: 0
  ]]></send>
  <send retrans="500"><![CDATA[
      INVITE sip:agent@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=z9hG4bK-first-[pid]
      From: <sip:[number]@[local_ip]>;tag=[pid]
      To: <sip:agent@[remote_ip]>[peer_tag_param]
      Call-ID: [call_id]
      CSeq: 3 INVITE
      Contact: <sip:[local_ip]:[local_port]>
      Max-Forwards: 70
      Content-Type: application/sdp
      Content-Length: [len]

      v=0
      o=- 1 3 IN IP4 [local_ip]
      s=-
      c=IN IP4 [media_ip]
      t=0 0
      m=audio [media_port] RTP/AVP 18
  ]]></send>
  <recv response="488"/>
  <send><![CDATA[
      ACK sip:agent@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=z9hG4bK-first-[pid]
      From: <sip:[number]@[local_ip]>;tag=[pid]
      To: <sip:agent@[remote_ip]>[peer_tag_param]
      Call-ID: [call_id]
      CSeq: 3 ACK
      Contact: <sip:[local_ip]:[local_port]>
      Max-Forwards: 70
      Content-Length: 0
  ]]></send>
  <send retrans="500"><![CDATA[
      INVITE sip:agent@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      From: <sip:[number]@[local_ip]>;tag=[pid]
      To: <sip:agent@[remote_ip]>[peer_tag_param]
      Call-ID: [call_id]
      CSeq: 4 INVITE
      Contact: <sip:[local_ip]:[local_port]>
      Max-Forwards: 70
      Content-Length: 0
  ]]></send>
  <recv response="200"><action>
    <ereg regexp="a=sendrecv" search_in="body" check_it="true" assign_to="seen"/>
  </action></recv>
  <send><![CDATA[
      ACK sip:agent@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      From: <sip:[number]@[local_ip]>;tag=[pid]
      To: <sip:agent@[remote_ip]>[peer_tag_param]
      Call-ID: [call_id]
      CSeq: 4 ACK
      Contact: <sip:[local_ip]:[local_port]>
      Max-Forwards: 70
      Content-Type: application/sdp
      Content-Length: [len]

      v=0
      o=- 1 4 IN IP4 [local_ip]
      s=-
      c=IN IP4 [media_ip]
      t=0 0
      m=audio [media_port] RTP/AVP 8
  ]]></send>
  <send retrans="500"><![CDATA[
      OPTIONS sip:agent@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      From: <sip:[number]@[local_ip]>;tag=[pid]
      To: <sip:agent@[remote_ip]>[peer_tag_param]
      Call-ID: [call_id]
      CSeq: 5 OPTIONS
      Contact: <sip:[local_ip]:[local_port]>
      Max-Forwards: 70
      Content-Length: 0
  ]]></send>
  <recv response="200"/>
  <send retrans="500"><![CDATA[
      BYE sip:agent@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      From: <sip:[number]@[local_ip]>;tag=[pid]
      To: <sip:agent@[remote_ip]>[peer_tag_param]
      Call-ID: [call_id]
      CSeq: 6 BYE
      Contact: <sip:[local_ip]:[local_port]>
      Max-Forwards: 70
      Content-Length: 0
  ]]></send>
  <recv response="200"/>
</scenario>
