"""Limits, the queue, and many clients at once."""

import gc
import http.client
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scenes import box, photo
from server.kit import HOLE, IMAGE, fill, png, seen

import unhole
from unhole.jobs import remove
from unhole.server import gate


def announce(client, path, kind, length):
    """Send a request's head, and none of its body."""
    connection = http.client.HTTPConnection(client.base_url.host, client.base_url.port, timeout=60)
    connection.request("POST", path, headers={"Content-Type": kind, "Content-Length": str(length)})
    with connection.getresponse() as answer:
        detail = answer.read().decode()
    connection.close()
    return answer.status, detail


def test_a_body_over_the_limit_is_refused_unread(serve):
    client, form = serve(max_upload_mb=3, max_json_mb=1), "multipart/form-data; boundary=x"
    for path, kind, length, option in [
        ("/api/fill", form, 3_000_001, "3 MB, set by --max-upload-mb"),
        ("/api/v1/inpaint", "application/json", 1_000_001, "1 MB, set by --max-json-mb"),
        ("/api/v1/inpaint", form, 1_000_001, "1 MB"),
    ]:
        status, detail = announce(client, path, kind, length)
        assert (status, option in detail) == (413, True)
    assert client.post("/api/v1/inpaint", content=(b" " * 100_000 for _ in range(11))).status_code == 413
    assert fill(client, png(IMAGE) + bytes(2_000_000), method="telea").status_code == 200
    assert fill(client, png(IMAGE) + bytes(20_000_000)).status_code == 413


def test_pixels_are_counted_from_the_header(serve):
    client, head = serve(max_megapixels=1), png(np.zeros((1200, 1600), bool))[:40]
    for answer in (fill(client, head), fill(client, mask=head)):
        assert (answer.status_code, "over the limit" in answer.text) == (400, True)


def test_a_silent_client_gives_up_its_place(serve, monkeypatch):
    client = serve(workers=1, queue=0)
    with monkeypatch.context() as patch:
        patch.setattr(gate, "PATIENCE", 0.2)
        assert announce(client, "/api/v1/inpaint", "application/json", 100)[0] == 408
    assert fill(client, method="telea").status_code == 200


def test_a_full_queue_says_when_to_retry_and_health_still_answers(serve, monkeypatch):
    client, started, release, real = (
        serve(workers=1, queue=1),
        threading.Event(),
        threading.Event(),
        remove.fill_in_place,
    )

    def held(*given):
        started.set()
        release.wait(60)
        return real(*given)

    monkeypatch.setattr(remove, "fill_in_place", held)
    with ThreadPoolExecutor(2) as pool:
        waiting = [pool.submit(fill, client, method="telea") for _ in range(2)]
        started.wait(60)
        while client.get("/api/health").json()["requests"] < 2:
            assert not any(future.done() for future in waiting)
        refused = fill(client, png(IMAGE) + bytes(5_000_000))
        release.set()
    assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (503, True)
    for future in waiting:
        assert np.array_equal(seen(future.result().content), unhole.inpaint(IMAGE, HOLE, "telea"))


def test_many_clients_get_their_own_answers_and_memory_levels_off(client):
    """IOPaint's memory climbed with every edit until it was killed. Here, 140 requests move 40 MB."""
    ground = photo((400, 400))

    def ask(number):
        image = ground[: 220 + number * 37 % 180, : 220 + number * 53 % 180] ^ np.uint8(number)
        hole = box(image.shape, (number, number + 6), (40, 46))
        answer = fill(client, png(image, compress_level=0), png(hole), method="telea", format="bmp")
        return np.array_equal(seen(answer.content)[~hole], image[~hole])

    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(ask, range(60)))
        tracemalloc.start()
        try:
            assert all(pool.map(ask, range(60, 200)))
            gc.collect()
            kept, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert kept < 8e6  # open connections hold the last of what they carried
