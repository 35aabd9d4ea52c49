"""The Wikidata properties that are read. Those of the platforms are in `corpus.platforms`."""

ITEM_FIELDS = {
    "P31": "classes",
    "P106": "occupations",
    "P136": "genres",
    "P641": "sports",
    "P21": "genders",
}
DATE_FIELDS = {"P569": "births", "P570": "deaths"}
INSTANCE_OF = "P31"
SUBCLASS_OF = "P279"
END_TIME = "P582"
FOLLOWERS = "P8687"
"""Its statements carry the platform's id too, often where the handle's statement does not."""
LABEL_LANGUAGES = ("en", "mul")
"""In order of preference."""
