// Patches keep the identity of what did not change, and Preact skips a component or a fragment that
// it has been given before. It does not skip a plain element.

export function memoize<T extends object, Drawn>(draw: (value: T) => Drawn): (value: T) => Drawn {
  const drawn = new WeakMap<T, Drawn>();
  return (value) => {
    if (!drawn.has(value)) drawn.set(value, draw(value));
    return drawn.get(value) as Drawn;
  };
}
