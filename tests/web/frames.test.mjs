import assert from "node:assert/strict";
import { test } from "node:test";

import { load } from "./load.mjs";

const { filledIn } = await load("frames.js");

const first = () => ({
  toolbar: { fields: [{ name: "counts" }], settings: [] },
  formulas: [{ cells: ["x"] }],
  figures: {
    plane: { data: [{ x: [1] }, { x: [2] }], images: [], layout: [{ title: "Plane" }] },
    bars: { data: [{ x: [3] }], images: [], layout: [{ title: "Bars" }] },
  },
});
const planeWith = (data) => ({ toolbar: null, formulas: null, figures: { plane: { data, images: [], layout: [null] } } });

test("the first frame needs none before it", () => {
  assert.deepEqual(filledIn(first(), undefined), first());
});

test("a part that was left out stays the same object, through any number of frames", () => {
  const start = first();
  const frame = filledIn(planeWith([null, null]), filledIn(planeWith([null, { x: [5] }]), start));
  assert.equal(frame.figures.plane.data[0], start.figures.plane.data[0]);
  assert.deepEqual(frame.figures.plane.data[1], { x: [5] });
  assert.equal(frame.toolbar, start.toolbar);
  assert.equal(frame.formulas, start.formulas);
  assert.deepEqual(start, first());
});

test("a trace, figure or formula that has gone does not come back", () => {
  const frame = filledIn({ ...planeWith([null]), formulas: [] }, first());
  assert.deepEqual(frame.figures, { plane: { data: [{ x: [1] }], images: [], layout: [{ title: "Plane" }] } });
  assert.deepEqual(frame.formulas, []);
});
