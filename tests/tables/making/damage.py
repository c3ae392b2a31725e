"""Sending damaged files to a live server, while another caller keeps asking for predictions."""

import gzip
import io
import random
import threading
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.models import SUNNY_DAY, TENNIS
from tests.tables.making.savings import INPUTS, SAVINGS, zipped

ORIGINALS = {
    "xlsx": [SAVINGS["xlsx"], (INPUTS / "merged-cells.xlsx").read_bytes()],
    "xls": [(INPUTS / "old.xls").read_bytes()],
    "ods": [SAVINGS["ODS"]],
    "Parquet": [SAVINGS["Parquet"], SAVINGS["Parquet of narrow types"]],
    "zip": [SAVINGS["zip"], SAVINGS["zipped xlsx"]],
    "gzip": [SAVINGS["gzip"], SAVINGS["gzipped JSON Lines"]],
}
_EXTREMES = [b"\xff\xff\xff\x7f", b"\xff" * 8, bytes(4), b"99999999", b"-1", b"e308", b'"', b"<"]


def changed(data, chance):
    """With a few bytes replaced, added or cut."""
    for _ in range(chance.choice((1, 1, 2, 5))):
        at = chance.randrange(len(data) + 1)
        piece = chance.choice((chance.randbytes(1), chance.choice(_EXTREMES)))
        cut = chance.choices((len(piece), 0, chance.randrange(200), len(data)), (16, 2, 1, 1))[0]
        data = data[:at] + piece + data[at + cut :]
    return data


def damaged(data, chance):
    """Half the archives are damaged inside and packed again, or a checksum would stop them all."""
    if chance.random() < 0.5 and data.startswith(b"\x1f\x8b"):
        return gzip.compress(changed(gzip.decompress(data), chance))
    if chance.random() < 0.5 and data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        names = [name for name in files if "theme" not in name]
        (name,) = chance.choices(names, [len(files[name]) for name in names])
        return zipped(files | {name: changed(files[name], chance)})
    return changed(data, chance)


def send_damaged(server, form, count):
    """Returns the count of each status, and the replies to the predictions made meanwhile."""
    http = server.http
    chance = random.Random(form)
    done = threading.Event()
    tennis = http.post("/models", content=TENNIS).json()["id"]

    def keep_predicting():
        replies = []
        with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as other:
            while not replies or not done.wait(0.05):
                reply = other.post(f"/models/{tennis}/predict", json={"rows": [SUNNY_DAY]})
                assert reply.json()["predictions"][0]["value"] == "no"
                replies.append(reply)
        return replies

    scorers = [
        http.post("/models?algorithm=cart&evaluate=false", content=table).json()["id"]
        for table in ORIGINALS[form]
    ]
    statuses = Counter()
    with ThreadPoolExecutor(1) as pool:
        predicting = pool.submit(keep_predicting)
        try:
            for number in range(count):
                which = chance.randrange(len(scorers))
                path = f"/models/{scorers[which]}/predict" if number % 2 else "/preview"
                reply = http.post(path, content=damaged(ORIGINALS[form][which], chance))
                assert reply.status_code in (200, 413, 422), (form, number, reply.text)
                statuses[reply.status_code] += 1
        finally:
            done.set()
    assert server.process.poll() is None
    return statuses, predicting.result()
