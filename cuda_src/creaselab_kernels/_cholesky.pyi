from typing import Any

import numpy as np
from numpy.typing import NDArray

def builds() -> list[str]:
    """Those that this processor runs, the fastest first. "avx512" and "avx2" give the same bits."""

class Cholesky:
    """For symmetric matrices of 3 x 3 blocks, given on and above the diagonal in compressed rows."""

    def __init__(
        self,
        row_starts: NDArray[np.integer[Any]],
        columns: NDArray[np.integer[Any]],
        build: str,
        /,
        threads: int = 1,
    ) -> None:
        """The number of threads changes no bit of any result."""

    @property
    def products(self) -> float:
        """How many products of two blocks a factorisation takes."""

    def factorise(self, blocks: NDArray[np.float64], shifts: NDArray[np.float64], /) -> bool:
        """Adds `shifts` (N,) along the diagonal. False if the result is not positive definite."""

    def factorise_indefinite(self, blocks: NDArray[np.float64], shifts: NDArray[np.float64], /) -> int:
        """As L S L^T, with signs in S and no pivoting. Counts negative eigenvalues; -1 at a zero pivot."""

    def solve(self, right_side: NDArray[np.float64], /) -> NDArray[np.float64]:
        """From (N, 4) to (4 N,). The fourth lane is ignored, and comes back as zero."""
