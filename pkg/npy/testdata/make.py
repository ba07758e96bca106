"""Writes this folder's archives with NumPy itself. Cell i of every array is i - 5, or i if unsigned."""
import zipfile

import numpy as np

cells = np.arange(24).reshape(4, 3, 2)
arrays = {"b1": cells % 2 == 1, "longdouble": (cells - 5).astype(np.longdouble)}
for kind in "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8".split():
    for order, word in ("<", "little"), (">", "big"):
        array = (cells if kind[0] == "u" else cells - 5).astype(order + kind)
        arrays[f"{kind}_{word}"] = array
        arrays[f"{kind}_{word}_fortran"] = np.asfortranarray(array)
arrays["flat"] = (cells - 5).ravel().astype("f4")
np.savez_compressed("types.npz", **arrays)
with zipfile.ZipFile("types.npz", "a") as archive:
    for version in 2, 3:
        with archive.open(f"version{version}.npy", "w") as member:
            np.lib.format.write_array(member, arrays["f4_little"], (version, 0))

np.savez("refused.npz", text=np.array(["a"]), complex=np.array([1j]), scalar=np.float32(1),
         objects=np.array([{}]), fields=np.zeros(2, "f4,i4"), hollow=np.zeros((2, 0)))
np.save("written.npy", (cells - 5).reshape(4, 6).astype("f4"))
