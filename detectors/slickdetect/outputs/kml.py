"""KML 2.2 for Google Earth: the regions, their bright targets and sources, and the scene's footprint."""

import html
from xml.etree.ElementTree import Element, SubElement, tostring

from slickdetect.common.text import printable
from slickdetect.common.wording import (
    LEAD_NOT_PROOF,
    Json,
    region_number,
    score_text,
    size_text,
    source_text,
    time_text,
)
from slickdetect.outputs.table import Row, polygons, region_rows

# Line and fill, as alpha, blue, green, red.
_STYLES = {"region": ("ff4650ff", "404650ff"), "footprint": ("b0ffffff", "00ffffff")}
_PIN_COLOURS = {"source": "ff00e1ff", "target": "ffffe100"}


def to_kml(report: Json) -> bytes:
    """The report as a KML document."""
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    _add(document, "name", _as_name(report["scene"]["name"]))
    _add(document, "description", f"Possible oil slicks, {time_text(report)}")
    if report["scene"]["acquired"]:
        _add(document, "TimeStamp/when", report["scene"]["acquired"])
    _add_styles(document)

    regions = _folder(document, "Regions")
    for feature, row in zip(report["features"], region_rows(report), strict=True):
        region = feature["properties"]
        name = f"{row['number']}: score {score_text(region['score'])}, {size_text(region['area_km2'])} km²"
        _add_area(_placemark(regions, name, "region", _balloon(row)), feature["geometry"])

    targets = _folder(document, "Bright targets")
    for feature in report["features"]:
        number = region_number(feature)
        for target in feature["properties"]["bright_targets"]:
            if target["position"]:
                name = f"Target {'at the end of' if target['likely_source'] else 'near'} {number}"
                style = "source" if target["likely_source"] else "target"
                mark = _placemark(targets, name, style, f"{target['distance_km']:.1f} km from the region")
                _add(mark, "Point/coordinates", _coordinates([target["position"]]))

    if any(feature["properties"].get("sources") for feature in report["features"]):
        _add_sources(_folder(document, "Sources"), report)

    # As lines: a polygon would catch every click, and a drift model would take it for oil.
    footprint = _placemark(_folder(document, "Scene"), "Footprint", "footprint", time_text(report))
    edges = SubElement(footprint, "MultiGeometry")
    for rings in polygons(report["scene"]["footprint"]):
        line = SubElement(edges, "LineString")
        _add(line, "tessellate", "1")
        _add(line, "coordinates", _coordinates(rings[0]))
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _add_sources(folder: Element, report: Json) -> None:
    for feature in report["features"]:
        for source in feature["properties"].get("sources", ()):
            standing = "Likely source of" if source["likely"] else "Lead for"
            name = _as_name(f"{standing} {region_number(feature)}: {source_text(source)}")
            reasons = _as_html(printable(" ".join([*source["reasons"], LEAD_NOT_PROOF])))
            mark = _placemark(folder, name, "source" if source["likely"] else "target", reasons)
            shapes = SubElement(mark, "MultiGeometry")
            _add(shapes, "Point/coordinates", _coordinates([source["position"]]))
            if source["line"]:
                _add(shapes, "LineString/coordinates", _coordinates(source["line"]))


def _as_name(text: str) -> str:
    """Viewers take markup in a name for HTML, and would show escapes as they stand."""
    return printable(text).replace("<", "\u2039").replace(">", "\u203a")


def _as_html(text: str) -> str:
    """It is escaped again as XML. Google Earth would also expand `$[...]`."""
    return html.escape(text).replace("$", "&#36;")


def _add(parent: Element, path: str, text: str) -> None:
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text


def _add_styles(document: Element) -> None:
    for name, (line_colour, fill_colour) in _STYLES.items():
        style = SubElement(document, "Style", id=name)
        line = SubElement(style, "LineStyle")
        _add(line, "color", line_colour)
        _add(line, "width", "2")
        _add(style, "PolyStyle/color", fill_colour)
    for name, colour in _PIN_COLOURS.items():
        _add(SubElement(document, "Style", id=name), "IconStyle/color", colour)


def _folder(document: Element, name: str) -> Element:
    folder = SubElement(document, "Folder")
    _add(folder, "name", name)
    return folder


def _placemark(folder: Element, name: str, style: str, description: str) -> Element:
    placemark = SubElement(folder, "Placemark")
    _add(placemark, "name", name)
    _add(placemark, "description", description)
    _add(placemark, "styleUrl", f"#{style}")
    return placemark


def _balloon(row: Row) -> str:
    cells = (
        f'<tr><th align="left">{name}</th><td>{_as_html(str(value))}</td></tr>'
        for name, value in row.items()
        if value not in (None, "")
    )
    return f"<table>{''.join(cells)}</table>"


def _add_area(placemark: Element, geometry: Json | None) -> None:
    parts = polygons(geometry)
    parent = SubElement(placemark, "MultiGeometry") if len(parts) > 1 else placemark
    for shell, *holes in parts:
        polygon = SubElement(parent, "Polygon")
        _add(polygon, "outerBoundaryIs/LinearRing/coordinates", _coordinates(shell))
        for hole in holes:
            _add(polygon, "innerBoundaryIs/LinearRing/coordinates", _coordinates(hole))


def _coordinates(points: list[list[float]]) -> str:
    return " ".join(f"{lon:.6f},{lat:.6f}" for lon, lat in points)
