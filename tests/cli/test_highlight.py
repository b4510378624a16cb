import pytest

from mishear.cli.highlight import highlight


@pytest.mark.parametrize(
    ("said", "heard", "shown"),
    [
        ("What's that?", "whats that", "whats that"),
        ("I want an expensive hotel", "one inexpensive hotel", "*one inexpensive* hotel"),
        ("a cheap bar please", "cheap bar", "~a~ cheap bar ~please~"),
        ("a very cheap bar", "A bar.", "A ~very cheap~ bar."),
        ("yes", "Oh, yes!", "*Oh*, yes!"),
        ("thank you", "", "~thank you~"),
        ("on July 9th at ten", "on July 9 at 10", "on July 9 at 10"),
        ("pay fifteen dollars by the 9th", "pay $15 by the 5th", "pay $15 by the *5th*"),
        ("pay $15 now", "pay fifteen dollars now", "pay fifteen dollars now"),
        ("pay $15 now", "pay $50 now", "pay $*50* now"),
        ("what is the fourth colour", "what's the four color", "what's the *four color*"),
        ("", "uh", "*uh*"),
        ("我想吃饭", "我像吃", "我*像*吃~饭~"),
        ("[red] one", "[red] \x1b[2J", "[red]  [*2J*"),
    ],
)
def test_differences_read_without_colour(said, heard, shown):
    assert highlight(said, heard).plain == shown


def test_only_the_differences_are_styled():
    text = highlight("a cheap bar please", "a jeep bar")
    assert [text.plain[span.start : span.end] for span in text.spans] == ["*jeep*", "~please~"]
