// Starts a correction from an entry, and carries an old draft over to the entry's newer version.
const SERVER_STAMPS = ["author", "received", "hash", "side", "heading", "device_time"];

// Removes the fields that the server stamped on an entry, so that it can be sent back.
export const withoutStamps = (entry) => Object.fromEntries(Object.entries(entry).filter(([name]) => !SERVER_STAMPS.includes(name)));

const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

// Takes from `mine` what was changed since the form was `opened`, and the rest from `theirs`.
function mergeParts(opened, mine, theirs) {
  const changed = Object.entries(mine).filter(([key, value]) => !isSame(value, opened[key]));
  return { ...theirs, ...Object.fromEntries(changed) };
}

// Three-way merge of two form states. The base is the form as `mine` first opened it.
export function mergeStates(mine, theirs) {
  const { opened } = mine;
  const byDigest = (photos = []) => Object.fromEntries(photos.map((photo) => [photo.digest, photo]));
  const [first, kept, latest] = [opened.photos, mine.photos, theirs.photos].map(byDigest);
  const photos = Object.values(mergeParts(first, kept, latest)).filter(({ digest }) => digest in kept || !(digest in first));
  const list = mine.list && mergeParts(opened.list, mine.list, theirs.list);
  return { seed: mine.seed, fields: mergeParts(opened.fields, mine.fields, theirs.fields), photos, list };
}
