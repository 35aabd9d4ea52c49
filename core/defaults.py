"""The defaults that `--help` shows, kept apart so that it need not load what uses them."""

STORE_FILE = "entourage.db"
STORE_VARIABLE = "ENTOURAGE_DB"

SPARQL_ENDPOINT = "https://query.wikidata.org/sparql"
WIKIDATA_API = "https://www.wikidata.org/w/api.php"
WIKIPEDIA_API = "https://en.wikipedia.org/w/api.php"
REQUESTS_PER_MINUTE = 200
"""Wikimedia's limit for a client that gives a contact, over all its wikis."""
REFRESH_AFTER = "30d"
MAX_UNMATCH_PERCENT = 5.0
SHIPPED_CATEGORIES = "default"

TARGET = "gender"
FOLDS = 10
MOST_COLUMNS = 200

BLUESKY_API = "https://public.api.bsky.app"
BLUESKY_REQUESTS_PER_MINUTE = 600
"""None is published for that host. This is the limit of Bluesky's data servers."""
SAMPLE = 1000
POSTS = 100
FOLLOWS = 1000
