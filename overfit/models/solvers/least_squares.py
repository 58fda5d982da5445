"""Least squares by QR: the R factor of many rows, the rank, and ridge that is right at any scale.

Least squares needs only the inner products of its columns, so many rows reduce to a few. `lengths`
(T, 1, q) are the column lengths that the rank is judged against.
"""

from contextlib import suppress

import numpy as np

from overfit.core.batch import Array

ROUNDING = 1e-14  # the error that sums over the rows may leave in a column of length 1

# Cholesky is up to ten times as fast as Householder's QR, and as accurate while each column keeps
# this share of its length after the earlier ones are projected out.
_INDEPENDENT = 0.03


def solve(a: Array, b: Array, lengths: Array, lambdas: Array) -> tuple[Array, Array, Array]:
    """min ‖a v − b‖² + λ ‖v‖² for a (T, n, q) and b (T, n, R), by a factorisation for each λ.

    Gives v (T, q, R, K), its degrees of freedom (T, K), and the rank (T,).
    """
    trials, n, q = a.shape
    v = np.zeros((trials, q, b.shape[2], len(lambdas)))
    dof, ranks = np.zeros((trials, len(lambdas))), np.full(trials, q)
    clear = np.zeros(trials, bool)
    if n >= q:
        r, c = _triangulate(a, b)
        inverse, clear = _invert_if_clear(r, lengths)
        chosen = slice(None) if clear.all() else clear
        v[chosen], dof[chosen] = _full_rank(r[chosen], c[chosen], inverse[chosen], lambdas)
    if not clear.all():
        rest = ~clear
        v[rest], dof[rest], ranks[rest] = _any_rank(a[rest], b[rest], lengths[rest], lambdas)
    return v, dof, ranks


def negligible(columns: int) -> float:
    """The singular value that counts as 0. Rounding adds up over the columns, of length 1 each."""
    return ROUNDING * max(columns, 1)


def rank(a: Array, lengths: Array) -> Array:
    return (np.linalg.svd(a / lengths, compute_uv=False) > negligible(a.shape[2])).sum(1)


def orthonormalise(columns: Array, lengths: Array) -> tuple[Array, Array]:
    """An orthonormal basis U of the columns, and the M for which columns @ M = U."""
    if columns.shape[2] <= 1:
        own = column_lengths(columns)
        return columns / own, np.eye(columns.shape[2]) / own
    u, s, vt = np.linalg.svd(columns / lengths, full_matrices=False)
    kept = (s > negligible(columns.shape[2]))[:, None]
    return u * kept, vt.mT * kept / np.maximum(s, ROUNDING)[:, None] / lengths.mT


def r_factor(a: Array) -> Array:
    """An upper triangular R with RᵀR = AᵀA: (T, m, m) from (T, n, m)."""
    trials, n, m = a.shape
    if n < m:
        return np.concatenate([householder(a), np.zeros((trials, m - n, m))], axis=1)
    with suppress(np.linalg.LinAlgError), np.errstate(over="ignore", invalid="ignore"):
        gram = a.mT @ a
        r = np.linalg.cholesky(gram).mT
        kept = diagonal(r) ** 2 / diagonal(gram)
        if (doubtful := ~(kept >= _INDEPENDENT**2).all(1)).any():
            r[doubtful] = householder(a[doubtful])
        return r
    return householder(a)


def householder(a: Array) -> Array:
    """The R of a = QR, (T, min(n, m), m)."""
    return np.asarray(np.linalg.qr(a, mode="r"))


def invert_triangle(r: Array) -> Array:
    """Upper triangles (..., q, q), in place and by halves: numpy's inverse ignores the zeros."""
    half = r.shape[-1] // 2
    if half == 0:
        return np.reciprocal(r, out=r)
    if r.size < 1000:  # then calls cost more than arithmetic
        r[:] = np.linalg.inv(r)
        return r
    first, second = invert_triangle(r[..., :half, :half]), invert_triangle(r[..., half:, half:])
    r[..., :half, half:] = -(first @ r[..., :half, half:] @ second)
    return r


def diagonal(a: Array) -> Array:
    return np.diagonal(a, axis1=-2, axis2=-1)


def column_lengths(a: Array) -> Array:
    """(T, 1, m) from (T, n, m), with 1 for a column of zeros so that it can be divided by."""
    lengths = np.sqrt(np.einsum("tnm,tnm->tm", a, a))[:, None]
    return np.where(lengths > 0, lengths, 1.0)


def apply(matrix: Array, w: Array) -> Array:
    """matrix (T or none, m, p) times w (T, p, R, K), which gives (T, m, R, K)."""
    trials, p, outputs, points = w.shape
    product = matrix @ w.reshape(trials, p, outputs * points)
    return product.reshape(*product.shape[:2], outputs, points)


def _triangulate(a: Array, b: Array) -> tuple[Array, Array]:
    """R (T, q, q) and Qᵀb (T, q, R), where a = QR."""
    q = a.shape[2]
    # Reduced rows are a triangle already, below a row of zeros if the bias was projected out.
    top = int(a.shape[1] > q and not a[:, 0].any())
    if not np.tril(a[:, top:], -1).any():
        return a[:, top : top + q], b[:, top : top + q]
    both = householder(np.concatenate([a, b], axis=2))
    return both[:, :q, :q], both[:, :q, q:]


def _invert_if_clear(r: Array, lengths: Array) -> tuple[Array, Array]:
    """R⁻¹, and the trials (T,) where its size proves that no singular value is negligible."""
    least = negligible(r.shape[2])
    clear = (np.abs(diagonal(r)) - least * lengths[:, 0]).min(1, initial=1) > 0
    with np.errstate(over="ignore", invalid="ignore"):
        inverse = invert_triangle(np.where(clear[:, None, None], r, np.eye(r.shape[2])))
        size = np.einsum("tij,tij->ti", inverse, inverse)[:, None] @ lengths.mT**2
    return inverse, clear & (size[:, 0, 0] < least**-2)


def _full_rank(r: Array, c: Array, inverse: Array, lambdas: Array) -> tuple[Array, Array]:
    """v and dof for an invertible triangle. dof = q − λ‖R_λ⁻¹‖², with R_λᵀR_λ = RᵀR + λI."""
    trials, q, outputs = c.shape
    v, dof = np.empty((trials, q, outputs, len(lambdas))), np.full((trials, len(lambdas)), float(q))
    for k, lam in enumerate(lambdas):
        r_k, c_k, inverse_k = r, c, inverse
        if lam > 0:
            damping = np.broadcast_to(np.sqrt(lam) * np.eye(q), r.shape)
            r_k, c_k = _triangulate(np.hstack([r, damping]), np.hstack([c, np.zeros_like(c)]))
            inverse_k = invert_triangle(r_k.copy())
            dof[:, k] -= lam * np.einsum("tij,tij->t", inverse_k, inverse_k)
        v_k = inverse_k @ c_k
        # An inverse leaves a larger residual than substitution would; one correction removes it.
        v[..., k] = v_k + inverse_k @ (c_k - r_k @ v_k)
    return v, dof


def _any_rank(a: Array, b: Array, lengths: Array, lambdas: Array) -> tuple[Array, Array, Array]:
    """Drop the negligible directions, and solve in the row space that remains.

    With a ≈ U S Vᵀ D, the smallest v lies in the span of D V = Q R, so v = Q t and the problem in
    t has full rank.
    """
    u, s, vt = np.linalg.svd(a / lengths, full_matrices=False)
    ranks = (s > negligible(a.shape[2])).sum(1)
    v = np.zeros((len(a), a.shape[2], b.shape[2], len(lambdas)))
    dof = np.zeros((len(a), len(lambdas)))
    for kept in np.unique(ranks[ranks > 0]):
        alike = ranks == kept
        basis, lower = _row_space(vt[alike, :kept], lengths[alike])
        r, c = _triangulate(s[alike, :kept, None] * lower, u[alike, :, :kept].mT @ b[alike])
        t, dof[alike] = _full_rank(r, c, invert_triangle(r.copy()), lambdas)
        v[alike] = apply(basis, t)
    return v, dof, ranks


def _row_space(vt: Array, lengths: Array) -> tuple[Array, Array]:
    """Q and Rᵀ, where D V = Q R. QR is accurate on rows of mixed size if the large come first."""
    order = np.argsort(-lengths.mT, axis=1)
    basis, r = np.linalg.qr(np.take_along_axis((vt * lengths).mT, order, axis=1))
    return np.take_along_axis(basis, np.argsort(order, axis=1), axis=1), r.mT
