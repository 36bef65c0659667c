from collections import Counter

from aspectlite.findings.terms import Product, join_spellings
from aspectlite.findings.topics import seeded_sample


def test_spellings_and_plurals_are_one_name():
    counts = Counter(["battery", "battery", "batteries", "wi-fi", "WiFi", "glass", "setting", "set"])
    assert sorted(join_spellings(counts)) == [
        ["WiFi", "wi-fi"],
        ["battery", "batteries"],
        ["glass"],
        ["set"],
        ["setting"],
    ]


def test_the_product_is_known_by_its_kind_and_its_brand():
    texts = ["I like this app.", "Sadly the Zento app is slow.", "My Bluetooth and the driver fail."] * 4
    assert Product(texts).words == ["app", "zento"]
    assert Product(texts).without("This app is slow, unlike Zento") == "it is slow, unlike"


def test_a_side_of_the_product_is_not_taken_for_it():
    assert Product(["I like this phone."] * 20 + ["Good at this price."] * 5).words == ["phone"]


def test_the_sample_is_the_same_on_every_run():
    sample, total = seeded_sample(range(100), 10)
    assert (len(set(sample)), total) == (10, 100)
    assert seeded_sample(range(100), 10)[0] == sample != list(range(10))
