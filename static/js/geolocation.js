// What the browser allows of the device's position.

export const canLocate = () => Boolean(navigator.geolocation && isSecureContext);

// "granted", "denied" or "prompt", or undefined if the browser does not say.
export const permissionToLocate = async () => (await navigator.permissions?.query({ name: "geolocation" }).catch(() => null))?.state;
