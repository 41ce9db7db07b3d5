from slickwatch.alerts.default_cursor import default_cursor


def test_a_new_destination_takes_over_only_from_a_forwarder_that_has_stopped(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))

    def cursor(destination):
        return default_cursor("tcp://127.0.0.1:1", ["alert"], destination, as_json=False)

    with cursor("first") as first:
        first.write_text("its place")
        with cursor("second") as second:
            assert second.read_text() == ""
        second.unlink()
    with cursor("changed") as changed:
        assert (changed.read_text(), first.read_text()) == ("its place", "its place")
