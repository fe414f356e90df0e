from decimal import Decimal

import pytest

from voice_agent.errors import InputError
from voice_agent.slots.items.menu_files import read_menu

PLAIN = "item,category,size,price\nLatte,Drinks,small,3.20\nLatte,Drinks,large,4.10\nBagel,Food,,2\n"
EXPECTED = [
    ("latte", ("drinks",), {"small": Decimal("3.2"), "large": Decimal("4.1")}),
    ("bagel", ("food",), {"": Decimal(2)}),
]


def read(folder, menu, options=None):
    (folder / "menu.csv").write_text(menu)
    (folder / "options.csv").write_text(options or "")
    return read_menu(folder / "menu.csv", options and folder / "options.csv")


@pytest.mark.parametrize(
    "menu",
    [
        PLAIN,
        "Item,Category,Price\nLatte (Small),Drinks,$3.20\nLatte (Large),Drinks,$4.10\nBagel,Food,$2",
        "Item,Category,Price\nLatte - Small,Drinks,3.20\nLatte - Large,Drinks,4.10\nBagel,Food,2",
        "Name,Section,Price ($)\nSmall Latte,Drinks,3.20\nLarge Latte,Drinks,4.10\nBagel,Food,2",
        "Item,Category,Small,Large,Price\nLatte,Drinks,3.20,4.10,\nBagel,Food,-,-,2",
        "Item,Category,Price (S),Price (L),Price\nLatte,Drinks,3.20,4.10,\nBagel,Food,,,2",
        "item,category,size,price\nLatte,Drinks,small; large,3.20; 4.10\nBagel,Food,,2",
        "item,category,size,price\nLatte,Drinks,S,3.20\n,,L,4.10\nBagel,Food,,2",
        "Our menu\n\nitem;size;price\nDRINKS;;\nLatte;small;3,20\nLatte;large;4,10\nFOOD;;\nBagel;;2",
        "item,category,size,cost,price\nLatte,Drinks,small,1,3.20\nlatte,Drinks,large,1,4.10\nBagel,Food,,1,2",
    ],
)
def test_a_menu_is_the_same_however_it_is_kept(tmp_path, menu):
    found = [
        (
            item.name.lower(),
            tuple(map(str.lower, item.categories)),
            {s.lower(): p for s, p in item.prices.items()},
        )
        for item in read(tmp_path, menu).items.values()
    ]
    assert found == EXPECTED


def test_only_the_item_is_required_and_brackets_need_not_be_a_size(tmp_path):
    assert list(read(tmp_path, "item\nFalafel (V)\nBurrito\nBurrito Bowl").items) == [
        "Falafel (V)", "Burrito", "Burrito Bowl",
    ]  # fmt: skip


def test_one_name_in_two_categories_is_two_items(tmp_path):
    menu = read(tmp_path, "item,category,price (£)\nChicken,Burritos,8\nChicken,Sandwiches,6")
    assert (list(menu.items), menu.currency) == (["Chicken Burrito", "Chicken Sandwich"], "£")


@pytest.mark.parametrize(
    ("menu", "options", "message"),
    [
        (PLAIN.replace("4.10", "#N/A"), None, r"line 3: price .*cell D3"),
        (PLAIN.replace("4.10", "ask"), None, r"line 3: price .*cell D3"),
        (PLAIN.replace("4.10", "-4.10"), None, r"line 3: price .*cell D3"),
        (PLAIN + "Bagel,Food,,3", None, "line 5: .* twice"),
        (PLAIN + "Latte,Drinks,,3", None, "line 5: .* none in another"),
        (PLAIN + "Tea,Drinks,small; medium; large,1; 2", None, "one for each size"),
        ("thing,price\nTea,1", None, "no column named item"),
        (PLAIN, "option,category\nsoy,Dinks", r'options.csv, line 2: category "Dinks" .*cell B2'),
        (PLAIN, "option,small,large\nsoy,1,2", "one price for all sizes"),
    ],
)
def test_a_fault_is_named(tmp_path, menu, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, menu, options)
