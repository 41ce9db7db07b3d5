from playwright.sync_api import expect


def test_health_lists_what_is_left_out(page, console):
    name = "<b>pass_dem.tif"
    (console.inbox / name).touch()
    page.goto("/#/health")
    expect(page.locator("tr", has_text=name)).to_contain_text("layer of heights")
