"""Our own results: one JSON object on a line for each image or page."""

import json
from typing import Any

import numpy as np

from .annotations import LabelledImage, Region, plain_numbers
from .fields import to_flag, to_name, to_page, to_points, to_score, to_size, to_text

_REGION_FIELDS = {"quad", "polygon", "score", "class", "text", "ignore"}


def is_line(line: str) -> bool:
    return (
        line.startswith("{") and '"image"' in line and ('"detections"' in line or '"error"' in line)
    )


def parse_line(line: str, place: str) -> LabelledImage:
    record = json.loads(line)
    name, page = to_name(record["image"]), to_page(record.get("page"))
    if "error" in record:
        return LabelledImage(name, [], error=str(record["error"]), page=page)
    regions = [
        _to_region(entry, f"{place}: detection {number}")
        for number, entry in enumerate(record["detections"], 1)
    ]
    size = to_size(record.get("width"), record.get("height"))
    return LabelledImage(name, regions, size=size, page=page)


def _to_region(entry: dict[str, Any], place: str) -> Region:
    points = to_points(entry.get("polygon") or entry["quad"])
    region = Region.labelled(
        points, to_text(entry.get("text")), place, to_flag(entry.get("ignore"))
    )
    region.score, region.category = to_score(entry.get("score")), to_text(entry.get("class"))
    region.extra = {key: value for key, value in entry.items() if key not in _REGION_FIELDS}
    if entry.get("polygon") and "quad" in entry:
        region.extra["quad"] = to_points(entry["quad"]).reshape(4, 2)
    return region


def to_record(image: LabelledImage) -> dict[str, Any]:
    record: dict[str, Any] = {"image": image.name}
    if image.page is not None:
        record["page"] = image.page
    if image.error:
        return record | {"error": image.error}
    width, height = image.size or (None, None)
    detections = [_to_entry(region) for region in image.regions]
    return record | {"width": width, "height": height, "detections": detections}


def to_line(image: LabelledImage) -> str:
    return json.dumps(to_record(image))


def _to_entry(region: Region) -> dict[str, Any]:
    quad = region.quad()
    entry: dict[str, Any] = {"quad": plain_numbers(quad)}
    if not np.array_equal(region.polygon, quad):
        entry["polygon"] = plain_numbers(region.polygon)
    if region.score is not None:
        entry["score"] = region.score
    if region.category:
        entry["class"] = region.category
    if region.text:
        entry["text"] = region.text
    if region.ignore:
        entry["ignore"] = True
    return entry | {key: value for key, value in region.extra.items() if key != "quad"}
