// Moves what Plotly has already drawn, by writing to its SVG nodes.
//
// Plotly.react redraws a whole figure, which is too slow for several figures in every frame. This
// handles new positions, texts, circle sizes and image contents. For any other change it returns
// false, and the caller redraws. It relies on Plotly's class names; a browser test compares the two.

const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#123;": "{" };

export function patch(graph, before, after) {
  if (before.layout[0] !== after.layout[0]) return false;
  if (["data", "images"].some((kind) => before[kind].length !== after[kind].length)) return false;
  const { xaxis, yaxis } = graph._fullLayout;
  const isWithin = (value, { range: [low, high] }) => low <= value && value <= high;
  const pixelsOf = ({ x, y }) =>
    x.map((_, i) => {
      if (x[i] === null || y[i] === null) return null;
      const display = isWithin(x[i], xaxis) && isWithin(y[i], yaxis) ? "inline" : "none";
      return Object.assign([xaxis.l2p(x[i]), yaxis.l2p(y[i])], { display });
    });

  const unchanged = (kind, index) => before[kind][index] === after[kind][index];
  return (
    after.images.every((image, i) => unchanged("images", i) || swapImage(graph, before.images, i, image)) &&
    after.data.every((trace, i) => {
      if (unchanged("data", i)) return true;
      const group = graph.querySelector(`.scatterlayer .trace${graph._fullData[i].uid}`);
      if (!group) return trace.x.length === 0;
      return styleOf(trace) === styleOf(before.data[i]) && MOVERS[trace.mode](group, trace, pixelsOf(trace));
    })
  );
}

function styleOf({ x, y, text, marker, ...rest }) {
  const size = Array.isArray(marker?.size) ? "varies" : marker?.size;
  return JSON.stringify([rest, { ...marker, size }]);
}

function swapImage(graph, images, index, image) {
  const placeOf = ({ source, ...place }) => JSON.stringify(place);
  const node = [...graph.querySelectorAll(".imagelayer image")].find((each) => each.__data__._index === index);
  if (!node || placeOf(image) !== placeOf(images[index])) return false;
  node.setAttributeNS("http://www.w3.org/1999/xlink", "href", image.source);
  return true;
}

// With Plotly's data, which it reads from every point when a zoom ends.
function copyOf(node) {
  const copy = Object.assign(node.cloneNode(), { __data__: node.__data__ });
  for (const child of node.childNodes) copy.appendChild(copyOf(child));
  return copy;
}

// Exactly `count` nodes like those that match, or null if there is none to copy.
function nodesOf(group, selector, count) {
  const nodes = [...group.querySelectorAll(selector)];
  if (count && !nodes.length) return null;
  while (nodes.length < count) nodes.push(nodes[0].parentNode.appendChild(copyOf(nodes[0])));
  for (const spare of nodes.splice(count)) spare.remove();
  return nodes;
}

const MOVERS = {
  lines(group, trace, pixels) {
    let path = "";
    pixels.forEach((pixel, i) => {
      if (pixel) path += `${pixels[i - 1] ? "L" : "M"}${pixel[0]},${pixel[1]}`;
    });
    return (trace.fill ? [".js-line", ".js-fill"] : [".js-line"]).every((selector) => {
      const nodes = nodesOf(group, selector, path ? 1 : 0);
      nodes?.[0]?.setAttribute("d", path);
      return nodes;
    });
  },

  markers(group, { marker }, pixels) {
    const nodes = pixels.includes(null) ? null : nodesOf(group, ".point", pixels.length);
    nodes?.forEach((node, i) => {
      node.setAttribute("transform", `translate(${pixels[i]})`);
      node.setAttribute("display", pixels[i].display);
      if (!Array.isArray(marker.size)) return;
      const r = marker.size[i] / 2;
      node.setAttribute("d", `M${r},0A${r},${r} 0 1,1 0,${-r}A${r},${r} 0 0,1 ${r},0Z`);
    });
    return nodes;
  },

  text(group, { text }, pixels) {
    const hasMarkup = text.some((each) => each.includes("<"));
    const nodes = hasMarkup || pixels.includes(null) ? null : nodesOf(group, ".textpoint", pixels.length);
    nodes?.forEach(({ firstChild: node }, i) => {
      node.setAttribute("x", pixels[i][0]);
      node.setAttribute("y", pixels[i][1]);
      node.parentNode.setAttribute("display", pixels[i].display);
      const content = text[i].replace(/&(amp|lt|gt|#123);/g, (entity) => ENTITIES[entity]);
      if (node.textContent !== content) node.textContent = content;
      node.removeAttribute("data-unformatted");
    });
    return nodes;
  },
};
