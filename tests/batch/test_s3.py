"""Against moto, on loopback."""

import os

import boto3
import pytest
from batch.kit import HOLE
from moto.server import ThreadedMotoServer


@pytest.fixture
def s3(monkeypatch):
    """A client of a server with one bucket. Commands that a test starts reach that server, and no other."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_ENDPOINT_URL": endpoint,
        "FSSPEC_S3_ENDPOINT_URL": endpoint,
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    client = boto3.Session().client("s3", endpoint_url=endpoint)
    client.create_bucket(Bucket="photos")
    yield client
    for key in stored(client):
        client.delete_object(Bucket="photos", Key=key)
    client.close()
    server.stop()


def stored(s3):
    keys = (item["Key"] for item in s3.list_objects_v2(Bucket="photos").get("Contents", ()))
    return {key: s3.get_object(Bucket="photos", Key=key)["Body"].read() for key in keys}


def fill(archive, *places):
    return archive.run(["fill", *places[:2], "-o", places[2], "--method", "telea", "--workers", "1"])


def test_names_with_brackets_are_only_names_and_a_replaced_object_is_noticed(archive, s3):
    archive.add("a [1].jpg", "sub*/b?.png")
    for name in ("a [1].jpg", "sub*/b?.png"):
        s3.put_object(Bucket="photos", Key=f"trip [2019]/{name}", Body=(archive.source / name).read_bytes())
    s3.put_object(Bucket="photos", Key="mask.png", Body=archive.mask.read_bytes())
    before, places = stored(s3), ("s3://photos/trip [2019]/", "s3://photos/mask.png", "s3://photos/done [2019]/")
    assert fill(archive, *places) == (0, "")
    made = {key: body for key, body in stored(s3).items() if key not in before}
    assert made.pop("done [2019]/.unhole-job.json")
    assert made == {f"done [2019]/{name}": archive.alone(name) for name in ("a [1].jpg", "sub*/b?.png")}

    archive.put("other.jpg", HOLE)
    s3.put_object(Bucket="photos", Key="trip [2019]/a [1].jpg", Body=(archive.root / "other.jpg").read_bytes())
    status, errors = fill(archive, *places)
    assert (status, "its picture has changed" in errors, "1 done before, 1 failed" in errors) == (1, True, True)


def test_one_picture_goes_to_a_new_prefix(archive, s3):
    archive.add("a.png")
    assert fill(archive, "in/a.png", "mask.png", "s3://photos/new/deeper") == (0, "")
    assert stored(s3) == {"new/deeper/a.png": archive.alone("a.png")}


@pytest.mark.parametrize("source", ["in", "in/a.png"])
def test_a_mistyped_bucket_is_not_created(archive, s3, source):
    archive.add("a.png")
    status, errors = fill(archive, source, "mask.png", "s3://fotos/out")
    assert (status, "bucket does not exist" in errors, "Traceback" in errors) == (1, True, False), errors
    assert [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]] == ["photos"]
