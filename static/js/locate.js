// Fills a site's position from the device's, where the browser offers it.

const button = document.getElementById("locate");
const status = document.getElementById("located");

button.hidden = !(navigator.geolocation && isSecureContext);
button.addEventListener("click", () => {
  status.textContent = "Finding your position…";
  navigator.geolocation.getCurrentPosition(
    ({ coords }) => {
      const position = `${coords.latitude.toFixed(5)}, ${coords.longitude.toFixed(5)}`;
      document.getElementById("position").value = position;
      status.textContent = "Done. This is right only if you are on the site.";
    },
    () => (status.textContent = "Your position is not available. Copy it from a map instead."),
    { enableHighAccuracy: true, timeout: 15_000 },
  );
});
