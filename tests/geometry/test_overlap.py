import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity

from fen_lasnet_d2.geometry.overlap import iou, nms, pairwise_iou

sides = st.floats(0.5, 400) | st.sampled_from([0.0, 0.01, 8.0, 2000.0])
angles = st.floats(-360, 360) | st.sampled_from([0.0, 45.0, 90.0, -90.0, 1e-7])
boxes = st.tuples(st.floats(0, 200), st.floats(0, 200), sides, sides, angles)


def shape(box):
    x, y, width, height, degrees = box
    level = shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    return affinity.rotate(level, -degrees, (x, y))


def reference(first, second):
    if first[2] * first[3] == 0 or second[2] * second[3] == 0:
        return 0.0
    a, b = shape(first), shape(second)
    # On a fixed grid GEOS is robust to collinear edges too.
    shared = shapely.intersection(a, b, grid_size=1e-10).area
    return shared / (a.area + b.area - shared)


def ours(first, second):
    return iou(np.array([first]), np.array([second]))[0]


@settings(max_examples=400)
@given(boxes, boxes)
def test_iou_equals_shapely(first, second):
    assert ours(first, second) == pytest.approx(reference(first, second), abs=1e-5)


@settings(max_examples=400)
@given(boxes, st.floats(-1, 1), st.sampled_from([1.0, 0.7]), st.sampled_from([0, 1e-6, 180]))
def test_collinear_and_identical_boxes_equal_shapely(box, slide, share, turn):
    x, y, width, height, degrees = box
    step, radians = slide * width, np.radians(degrees)
    centre = x + step * np.cos(radians), y - step * np.sin(radians)
    moved = (*centre, share * width, height, degrees + turn)
    assert ours(box, moved) == pytest.approx(reference(box, moved), abs=1e-5)


def test_the_pair_that_detectron2_gets_wrong():
    box = (323.1922302, 1175.6072998, 325.1081543, 8.2482491, -4.8666430)
    assert ours(box, (358.6772156, 1178.6285400, *box[2:])) == pytest.approx(0.803, abs=1e-3)


@given(st.lists(boxes, max_size=12), st.sampled_from([0.11, 0.43]))
def test_nms_and_the_matrix_equal_a_plain_loop(items, threshold):
    array = np.array(items).reshape(-1, 5)
    scores = np.random.default_rng(0).random(len(items))
    matrix = np.array([[reference(a, b) for b in items] for a in items])
    kept = []
    for index in np.argsort(-scores):
        if all(matrix[index, other] <= threshold for other in kept):
            kept.append(index)
    assert nms(array, scores, threshold).tolist() == kept
    np.testing.assert_allclose(pairwise_iou(array, array).ravel(), matrix.ravel(), atol=1e-5)


def test_nms_can_drop_a_fragment_inside_a_word():
    word_and_part = np.array([[50, 50, 100, 20, 0], [20, 50, 20, 20, 0]], float)
    assert nms(word_and_part, np.array([0.9, 0.8]), 0.5).tolist() == [0, 1]
    assert nms(word_and_part, np.array([0.9, 0.8]), 0.5, max_inside=0.7).tolist() == [0]


def test_nms_on_a_crowd_equals_a_plain_loop():
    rng = np.random.default_rng(0)
    crowd = rng.uniform((0, 0, 10, 5, -90), (100, 100, 80, 30, 90), (300, 5))
    shapes, scores, kept = np.array([shape(box) for box in crowd]), rng.random(300), []
    for index in np.argsort(-scores):
        shared = shapely.area(shapely.intersection(shapes[index], shapes[kept]))
        own, others = shapes[index].area, shapely.area(shapes[kept])
        clash = (shared > 0.3 * (own + others - shared)) | (shared > 0.6 * np.minimum(own, others))
        kept += [] if clash.any() else [index]
    assert nms(crowd, scores, 0.3, 0.6).tolist() == kept
