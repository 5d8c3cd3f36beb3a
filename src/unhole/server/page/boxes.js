// Boxes as the server gives them: [top, left, bottom, right]. Null is no box.

export function overlap(a, b) {
  const box = a.map((edge, i) => (i < 2 ? Math.max : Math.min)(edge, b[i]));
  return box[2] > box[0] && box[3] > box[1] ? box : null;
}

export const union = (a, b) => (a && b ? a.map((edge, i) => (i < 2 ? Math.min : Math.max)(edge, b[i])) : (a ?? b));

// The same place in a copy that has been halved `level` times.
export const reduced = (box, level) => box.map((edge, i) => (i < 2 ? Math.floor : Math.ceil)(edge / 2 ** level));
