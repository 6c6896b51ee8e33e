import pytest

from tests.support.town import digest, jpeg


@pytest.mark.parametrize(("by", "path"), [("crew", "/"), ("staff", "/sites")])
def test_a_sites_cover_is_its_latest_photo_that_it_has_received(town, by, path):
    old, new, unsent = jpeg("red"), jpeg("blue"), jpeg("green")
    town.put_photo(unsent, site=town.add_site(name="Elsewhere"))
    for photo in (old, new):
        town.put_photo(photo)
    for photo in (old, new, unsent):
        town.add("street_swept", photos=[digest(photo)])
    browser = town.browser(by)
    (cover,) = browser.get(path).page.select("img.thumbnail")
    assert digest(new) in cover["src"]
    assert browser.get(cover["src"]).mimetype == "image/jpeg"
