import assert from "node:assert/strict";
import { test } from "node:test";

import { load } from "./load.mjs";

const { RequestQueue } = await load("queue.js");

const draft = (control, value) => ({ control, values: [value], final: false });
const final = (control, value) => ({ control, values: [value], final: true });
const hover = (value) => ({ hover: "plane", values: [value] });
const link = (query) => ({ link: query, final: true });
const refresh = (dark) => ({ refresh: true, final: true, dark });

function queueOf(...requests) {
  const sent = [];
  const queue = new RequestQueue((request) => sent.push(request));
  queue.open();
  for (const request of requests) queue.push(request);
  const answerAll = () => {
    while (queue.inFlight) queue.answered();
    return sent;
  };
  return { queue, sent, answerAll };
}

test("nothing is sent before the transport is open", () => {
  const sent = [];
  const queue = new RequestQueue((request) => sent.push(request));
  queue.push(final("a", 1));
  assert.deepEqual([sent, queue.isBusy], [[], true]);
  queue.open();
  assert.deepEqual(sent, [final("a", 1)]);
});

test("one request is in flight, and its answer sends the next", () => {
  const { queue, sent } = queueOf(final("a", 1), final("b", 2));
  assert.deepEqual(sent, [final("a", 1)]);
  assert.deepEqual(queue.answered(), final("a", 1));
  assert.deepEqual([sent.length, queue.isBusy], [2, true]);
  queue.answered();
  assert.equal(queue.isBusy, false);
});

test("the newest draft wins, and a release replaces it", () => {
  const drafts = [1, 2, 3].map((value) => draft("a", value));
  assert.deepEqual(queueOf(...drafts).answerAll(), [draft("a", 1), draft("a", 3)]);
  assert.deepEqual(queueOf(...drafts, final("a", 4)).answerAll(), [draft("a", 1), final("a", 4)]);
});

test("finished gestures and links all arrive, in order", () => {
  const requests = [final("a", 1), final("a", 1), link("x=1"), link(""), final("a", 2), draft("a", 3), draft("b", 4)];
  assert.deepEqual(queueOf(...requests).answerAll(), requests);
});

test("a hover gives way to anything, displaces nothing and keeps nobody waiting", () => {
  assert.equal(queueOf(hover(1), hover(2)).queue.isBusy, false);
  const { answerAll } = queueOf(hover(1), hover(2), draft("a", 1), hover(3), hover(4));
  assert.deepEqual(answerAll(), [hover(1), draft("a", 1), hover(4)]);
});

test("a refresh gives way only to a request that also brings a final picture", () => {
  const first = final("a", 1);
  assert.deepEqual(queueOf(first, refresh(false), refresh(true)).answerAll(), [first, refresh(true)]);
  assert.deepEqual(queueOf(first, refresh(false), link("")).answerAll(), [first, link("")]);
  assert.deepEqual(queueOf(first, refresh(false), hover(1)).answerAll(), [first, refresh(false), hover(1)]);
});

test("after a lost connection a link is repeated, and a gesture is not", () => {
  for (const [lost, repeated] of [[link("x=1"), [link("x=1")]], [final("a", 1), []]]) {
    const { queue, sent, answerAll } = queueOf(lost, final("b", 2));
    queue.interrupt();
    queue.push(final("c", 3));
    assert.deepEqual(sent, [lost]);
    queue.open();
    assert.deepEqual(answerAll(), [lost, ...repeated, final("b", 2), final("c", 3)]);
  }
});

// As on a distant server: a second draft may follow from the time `followFrom`.
function distantQueueOf(followFrom, ...requests) {
  const sent = [];
  const queue = new RequestQueue((request) => sent.push(request) && { followFrom });
  queue.open();
  for (const request of requests) queue.push(request);
  return { queue, sent };
}

test("a second draft follows the first when its time has come, but never a third", () => {
  const drafts = [1, 2, 3, 4].map((value) => draft("a", value));
  assert.deepEqual(distantQueueOf(performance.now() + 60_000, ...drafts).sent, [drafts[0]]);
  const { queue, sent } = distantQueueOf(0, ...drafts);
  assert.deepEqual(sent, drafts.slice(0, 2));
  assert.deepEqual([queue.answered(), queue.answered(), queue.answered()], [drafts[0], drafts[1], drafts[3]]);
  assert.equal(queue.isBusy, false);
});

test("only drafts of one control travel together", () => {
  const pairs = [[draft("a", 1), final("a", 2)], [final("a", 1), draft("a", 2)], [draft("a", 1), draft("b", 2)], [hover(1), hover(2)]];
  for (const pair of pairs) assert.deepEqual(distantQueueOf(0, ...pair).sent, [pair[0]]);
});

test("a release waits for both drafts, and outlives a lost connection", () => {
  const { queue, sent } = distantQueueOf(0, draft("a", 1), draft("a", 2), final("a", 3));
  queue.answered();
  assert.equal(sent.length, 2);
  queue.interrupt();
  queue.open();
  assert.deepEqual([sent.length, queue.answered(), queue.isBusy], [3, final("a", 3), false]);
});
