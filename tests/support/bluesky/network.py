"""Small Bluesky networks, written once and served by the stand-in or by the real AppView."""

from dataclasses import dataclass, field
from hashlib import sha256

OPTED_OUT = "!no-unauthenticated"
FANS = 104


@dataclass
class Actor:
    handle: str
    name: str | None = None
    bio: str | None = None
    pronouns: str | None = None
    labels: list = field(default_factory=list)
    follows: list = field(default_factory=list)
    """Handles, oldest first. Actors that come later in a network follow later."""
    posts: list = field(default_factory=list)
    """Texts, oldest first."""
    reposts: list = field(default_factory=list)
    """The handles whose first post this actor reposted, after writing their own."""
    blocks: list = field(default_factory=list)
    verified: bool = False
    active: bool = True
    did: str = ""

    def __post_init__(self):
        self.did = self.did or f"did:plc:{sha256(self.handle.encode()).hexdigest()[:24]}"


def village(star="star.test", band="band.test"):
    """The star has 110 followers, of whom a list shows 108, and 107 may be collected."""
    names = ["Mary Smith", "John Brown", "Susan Jones", "Peter Clark"]
    fans = [
        Actor(
            f"fan{n}.test",
            names[n % 4],
            follows=[star, *["singer.test"] * (n % 2), *[band] * (n % 4 == 0)],
            posts=[f"Tea in the garden, day {n}"] * (n < 12),
        )
        for n in range(FANS)
    ]
    return [
        Actor(star, "The Star", posts=["Lift-off"], blocks=["heckler.test"]),
        Actor(band, "The Band"),
        Actor("singer.test", "The Singer", verified=True),
        Actor(
            "ann.test",
            "Ann Lee",
            'Says "hello",\non two lines 🌻',
            "she/her",
            follows=[star, "singer.test", "shy.test", "left.test", "bob.test"],
            posts=["=1+1", "@star.test fish &amp; chips"],
            reposts=[star, "ann.test", "shy.test"],
        ),
        Actor(
            "bob.test",
            "Bob Hall",
            follows=[star, *(fan.handle for fan in fans)],
            posts=[f"Post {n}" for n in range(120)],
        ),
        Actor("robot.test", "Weather", labels=["bot"], follows=[star], posts=["Rain"]),
        Actor("shy.test", "Secret Name", labels=[OPTED_OUT], follows=[star], posts=["Secret post"]),
        Actor("heckler.test", follows=[star], posts=["Boo, @band.test"]),
        Actor("left.test", follows=[star], active=False),
        *fans,
    ]
