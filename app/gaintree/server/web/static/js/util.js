// Small things that JavaScript lacks.

export function clamp(value, min, max) {
  return Math.min(Math.max(value, min), max);
}

export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** Resolves to `{value}` or `{error}`, so that a caller can first check if it is out of date. */
export async function settled(promise) {
  try {
    return { value: await promise };
  } catch (error) {
    return { error };
  }
}
