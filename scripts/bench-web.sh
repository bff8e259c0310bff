# shellcheck shell=bash disable=SC2154 # scripts/bench sets the variables.
# The part `web` of scripts/bench: each page in walld, and then in a plain full-screen Chromium with the same properties.

web_warm_up_seconds=6
web_seconds=4

make_sample_pages() {
  mkdir -p "$1"/{orbit,waves}
  cat >"$1/orbit/index.html" <<'END'
<body style="background: linear-gradient(#124, #416); height: 100vh; margin: 0">
<style>@keyframes turn { to { rotate: 1turn } }</style>
<div style="animation: turn 4s linear infinite; background: #fc8; position: fixed; inset: 40%"></div>
END
  cat >"$1/waves/index.html" <<'END'
<body style="margin: 0"><canvas id="canvas" style="display: block"></canvas><script>
Object.assign(canvas, { width: innerWidth, height: innerHeight });
const context = canvas.getContext('2d');
(function draw(time) {
  for (let x = 0; x < innerWidth; x += 20) {
    context.fillStyle = `hsl(${x / 8 + time / 20} 60% 50%)`;
    context.fillRect(x, 0, 20, innerHeight);
  }
  requestAnimationFrame(draw);
})(0);
</script>
END
}

# Prints a JSON file that may be missing or have a byte order mark.
json_or_empty() {
  if [[ -e $1 ]]; then sed '1s/^\xEF\xBB\xBF//' "$1"; else echo '{}'; fi
}

# Takes a wallpaper. Copies it to $desktop/plain, gives its page the least of a host, and prints a page that opens it.
prepare_plain_page() {
  local copy=$desktop/plain base preset entry given
  preset=$(json_or_empty "$1/project.json")
  base=$(jq -r 'select(.preset).dependency' <<<"$preset")
  rm -rf "$copy"
  cp -r "$1" "$copy"
  [[ -z $base ]] || cp -r "$1/../$base/." "$copy"
  given=$(jq -sc --arg folder "$copy" '{$folder, project: .[0], preset: (.[1].preset // {}), info: .[2], lively: .[3]}' \
    <(json_or_empty "$copy/project.json") <(echo "$preset") \
    <(json_or_empty "$copy/LivelyInfo.json") <(json_or_empty "$copy/LivelyProperties.json"))
  entry=$copy/$(jq -r '.project.file // .info.FileName // "index.html"' <<<"$given")
  { echo "const given = $given;" && cat scripts/bench-host.js; } >"$copy/bench-host.js"
  # The script must come first, but after any doctype.
  sed -zEi "s#^(.*<!doctype html[^>]*>|)#&<script charset=utf-8 src='$copy/bench-host.js'></script>#I" "$entry"
  # The window takes a moment to fill the screen, and many pages lay themselves out only once.
  echo "<meta http-equiv=refresh content='1; url=$entry'>" >"$desktop/start.html"
  echo "$desktop/start.html"
}

play_chromium() {
  local sandbox=()
  ((EUID)) || sandbox=(--no-sandbox --test-type)
  rm -rf "$desktop/chromium"
  exec chromium "${sandbox[@]}" --ozone-platform=wayland --kiosk --no-first-run --user-data-dir="$desktop/chromium" \
    --allow-file-access-from-files --autoplay-policy=no-user-gesture-required --enable-unsafe-swiftshader \
    --host-resolver-rules='MAP * ~NOTFOUND' --password-store=basic "file://$1"
}

# Takes a player, its argument, a file for a picture, and a command that counts frames. Sets `cores` and `fps`.
measure_page() {
  local cpu began frames
  start "play_$1" "$2"
  sleep "$web_warm_up_seconds"
  began=$(milliseconds)
  frames=$("$4")
  cpu=$(($(scripts/measure cpu "$player") + $(scripts/measure cpu "$compositor")))
  sleep "$web_seconds"
  cpu=$(($(scripts/measure cpu "$player") + $(scripts/measure cpu "$compositor") - cpu))
  cores=$(calculate 3 "$cpu / 1000 / ($(milliseconds) - $began)")
  fps=$(calculate 0 "1000 * ($("$4") - $frames) / ($(milliseconds) - $began)")
  grim -s 0.5 "$3"
  stop
}

no_frames() {
  echo 0
}

part_web() {
  local folder=${pages:-$files/pages} page name own own_fps ratio ratios=() cores fps
  install_missing chromium=chromium
  [[ -n $pages ]] || make_sample_pages "$folder"
  mkdir -p "$files/web"
  for page in "$folder"/*/; do
    name=$(basename "$page")
    measure_page walld "${page%/}" "$files/web/$name-walld.png" reported_frames
    own=$cores own_fps=$fps
    measure_page chromium "$(prepare_plain_page "${page%/}")" "$files/web/$name-chromium.png" no_frames
    ratio=$(calculate 2 "$own / $cores")
    echo "Web, $name: $own cores at $own_fps frames a second, against Chromium's $cores: $ratio"
    # A clock that shows seconds does not count as moving.
    if ((own_fps > 1)); then ratios+=("$ratio"); fi
  done
  ratio=$(printf '%s\n' "${ratios[@]}" | awk '{ sum += log($1) } END { printf "%.2f", exp(sum / NR) }')
  echo "Web: $ratio of Chromium's CPU time, as the geometric mean of ${#ratios[@]} moving pages. Pictures are in $files/web."
}
