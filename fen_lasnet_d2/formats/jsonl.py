"""Our own results: one JSON object on a line for each image."""

import json
from typing import Any

from .annotations import LabelledImage, Region, plain_numbers


def is_line(line: str) -> bool:
    return (
        line.startswith("{") and '"image"' in line and ('"detections"' in line or '"error"' in line)
    )


def parse_line(line: str, place: str) -> LabelledImage:
    record = json.loads(line)
    if "error" in record:
        return LabelledImage(record["image"], [], error=record["error"])
    regions = []
    for number, entry in enumerate(record["detections"], 1):
        points = entry["polygon"] if "polygon" in entry else entry["quad"]
        where = f"{place}: detection {number}"
        regions.append(Region.labelled(points, entry.get("text", ""), where, entry.get("ignore")))
        regions[-1].score = entry.get("score")
    size = (record["width"], record["height"]) if record.get("width") else None
    return LabelledImage(record["image"], regions, size=size)


def to_record(image: LabelledImage) -> dict[str, Any]:
    if image.error:
        return {"image": image.name, "error": image.error}
    width, height = image.size or (None, None)
    detections = [_to_entry(region) for region in image.regions]
    return {"image": image.name, "width": width, "height": height, "detections": detections}


def to_line(image: LabelledImage) -> str:
    return json.dumps(to_record(image))


def _to_entry(region: Region) -> dict[str, Any]:
    entry: dict[str, Any] = {"quad": plain_numbers(region.quad())}
    if len(region.polygon) != 4:
        entry["polygon"] = plain_numbers(region.polygon)
    if region.score is not None:
        entry["score"] = region.score
    if region.text:
        entry["text"] = region.text
    if region.ignore:
        entry["ignore"] = True
    return entry | region.extra
