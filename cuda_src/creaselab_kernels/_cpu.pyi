def builds() -> list[str]:
    """The builds that this processor can run, fastest first."""

def signatures() -> dict[str, str]:
    """Each kernel's arguments: P for a pointer, i for an int, d for a double."""

def terms() -> list[tuple[str, int, bool, bool]]:
    """Each term's name, its vertex count, and whether it keeps an unwrapped angle."""

def run(
    build: str, threads: int, launches: list[tuple[str, int, int, bytes]], first_step: int, steps: int, /
) -> None:
    """Runs (kernel, blocks, shared bytes, 8-byte arguments) in turn, `steps` times over.

    Unless `first_step` is negative, each kernel's last argument is replaced by the step's number.
    """
