"""Running the programs that fetch packages, and writing what is found in them."""

import subprocess
from pathlib import Path


def run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def unpack_deb(package: str, tmp: Path) -> Path:
    run("apt-get", "-qq", "-o", "APT::Sandbox::User=root", "download", package, cwd=tmp)
    run("dpkg-deb", "-x", next(tmp.glob(f"{package}_*.deb")), tmp / package)
    return tmp / package


def write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
