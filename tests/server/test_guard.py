import pytest
from server.kit import BEARER, TOKEN, Opened, fill

from unhole import UnholeError
from unhole.server.settings import Settings


def test_a_name_that_was_pointed_at_this_machine_is_refused(client):
    for host in ("localhost:8080", "LOCALHOST", "127.0.0.1", "[::1]:80"):
        assert client.get("/api/methods", headers={"Host": host}).status_code == 200
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example:80", "a@localhost", ""):
        assert client.get("/api/health", headers={"Host": host}).status_code == 403


def test_another_sites_page_is_refused(client):
    own = str(client.base_url).rstrip("/")
    assert fill(client, method="telea", headers={"Origin": own, "Sec-Fetch-Site": "same-origin"}).status_code == 200
    foreign = [{"Origin": origin} for origin in ("null", "https://other.example", "http://127.0.0.1:1", f"{own}0")]
    for headers in [*foreign, {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}]:
        answer = fill(client, headers=headers)
        assert answer.status_code == 403
        assert not any(name.startswith("access-control") for name in answer.headers)


def test_an_allowed_site_is_answered_and_no_other(serve):
    client = serve(origins=("HTTPS://Tool.example:443/", "http://localhost:5173"))
    for origin, status in {"https://tool.example": 200, "http://tool.example": 403, "null": 403}.items():
        answer = fill(client, method="telea", headers={"Origin": origin, "Sec-Fetch-Site": "cross-site"})
        assert answer.status_code == status
        assert answer.headers.get("Access-Control-Allow-Origin") == (origin if status == 200 else None)
    assert "X-Seed" in answer.headers["Access-Control-Expose-Headers"]
    assert (
        client.get("/api/methods", headers={"Origin": "https://tool.example", "Host": "a.example"}).status_code == 403
    )
    for wrong in ("localhost:5173", "null", "https://tool.example/app", "https://*.example"):
        with pytest.raises(UnholeError, match="An origin is"):
            Settings(origins=(wrong,))


def test_a_link_may_lead_to_a_page_but_a_frame_may_not(client):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert "frame-ancestors 'none'" in client.get("/docs", headers=link).headers["Content-Security-Policy"]
    assert client.get("/docs", headers=link).status_code == 200
    assert client.get("/docs", headers=link | {"Sec-Fetch-Dest": "iframe"}).status_code == 403
    assert client.get("/api/methods", headers=link).status_code == 403


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "a-machine"])
def test_any_other_address_needs_a_token(host):
    with pytest.raises(UnholeError, match="needs a token"):
        Settings(host)
    with pytest.raises(UnholeError, match="16 or more"):
        Settings(host, "short")
    assert TOKEN not in repr(Settings(host, TOKEN))


def test_with_a_token_only_the_pages_and_health_are_open(serve):
    client = serve(host="0.0.0.0", token=TOKEN)
    for wrong in (None, "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode()):
        assert fill(client, headers=wrong and {"Authorization": wrong}).status_code == 401
    assert client.get("/api/v1/model", params={"token": TOKEN}).status_code == 401
    assert fill(client, method="telea", headers=BEARER | {"Host": "a-machine:8080"}).status_code == 200
    assert {client.get(path).status_code for path in ("/api/health", "/docs", "/swagger/swagger-ui.css")} == {200}
    assert client.get("/openapi.json").json()["security"] == [{"token": []}]


def test_documents_need_the_token_even_on_loopback(editor):
    document = Opened(editor)
    assert document.view().headers["Cache-Control"] == "no-store"
    del editor.headers["Authorization"]
    answers = [editor.get("/api/documents"), document.view(), document.post("file"), editor.delete(document.path)]
    assert {answer.status_code for answer in answers} == {401}


def test_the_api_alone_has_no_documents(client):
    assert client.get("/api/documents").status_code == 404


def test_no_route_takes_a_path(editor, tmp_path):
    for path in (
        "/page/%2e%2e/app.py",
        "/page/..%2fapp.py",
        "/page/%00",
        "/swagger/%2e%2e/core.py",
        "/api/documents/%2e%2e",
    ):
        assert editor.get(path).status_code == 404
    document = Opened(editor, name="../../escaped.png")
    assert document.state["name"] == "escaped.png"
    assert not list(tmp_path.parent.rglob("escaped*"))
