from tests.mcp.raw import CLIENT, connect_raw

ENVELOPE = {"protocolVersion": "2026-07-28", "clientInfo": CLIENT, "clientCapabilities": {}}


def test_a_client_that_gives_up_on_discovery_may_initialize(repo):
    with connect_raw(repo.root) as client:
        meta = {f"io.modelcontextprotocol/{key}": value for key, value in ENVELOPE.items()}
        client.send(id=0, method="server/discover", params={"_meta": meta})
        client.send(method="notifications/cancelled", params={"requestId": 0})
        client.initialize()
        assert "2026-07-28" in client.receive()["result"]["supportedVersions"]
        assert client.receive()["result"]["protocolVersion"] == "2025-11-25"
        client.call("lore_read", path=".")
        assert client.receive_text().startswith("No Lore notes apply")
