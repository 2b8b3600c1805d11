# shellcheck shell=bash
# GitHub's REST API: paging, rate limits and server errors.
api_body=$GATE_STATE/api-body
api_headers=$GATE_STATE/api-headers
api_status=
api_seconds_left=200 # of waiting, for all requests together

api_header() { # NAME, of the last response after redirects
  tr -d '\r' <"$api_headers" | tac | sed -n -e '/^HTTP\//q' -e "s/^$1: *//Ip"
}

# Sets $api_status, to 000 if no answer came.
api_send() { # METHOD URL [JSON_FILE]
  local data=()
  if [[ -n ${3:-} ]]; then data=(--header 'Content-Type: application/json' --data-binary "@$3"); fi
  : >"$api_body"
  : >"$api_headers"
  api_status=$(printf 'Authorization: Bearer %s\n' "$GATE_TOKEN" |
    curl --silent --globoff --max-time 30 --location --post301 --post302 --request "$1" --header @- \
      --header 'Accept: application/vnd.github+json' --user-agent profgate-action "${data[@]}" \
      --output "$api_body" --dump-header "$api_headers" --write-out '%{http_code}' --url "$2") || api_status=000
}

# After such a failure, the request may or may not have taken effect.
api_uncertain() {
  [[ $api_status == 000 || $api_status == 5* ]]
}

# Prints the seconds to wait before another try; fails if waiting would not help.
api_delay() { # ATTEMPT
  local after reset now
  after=$(api_header retry-after)
  reset=$(api_header x-ratelimit-reset)
  now=$(date +%s)
  if ! api_uncertain && [[ $api_status != 403 && $api_status != 429 ]]; then
    return 1
  elif [[ $after =~ ^[0-9]{1,9}$ ]]; then
    echo $((10#$after))
  elif api_uncertain; then
    echo $((1 << ($1 - 1)))
  elif [[ $(api_header x-ratelimit-remaining) == 0 && $reset =~ ^[1-9][0-9]{0,11}$ ]]; then
    echo $((reset > now ? reset - now + 1 : 1))
  elif [[ $api_status == 429 ]] || grep -qi 'rate limit' "$api_body"; then
    echo $((60 << ($1 - 1)))
  else
    return 1
  fi
}

api_wait() { # ATTEMPT
  local delay
  delay=$(api_delay "$1") && (($1 < 5 && delay <= api_seconds_left)) || return 1
  api_seconds_left=$((api_seconds_left - delay))
  echo "GitHub answered $api_status; trying again in $delay s"
  sleep "$delay"
}

# Leaves the answer in $api_body. A POST that may have taken effect is not repeated.
api() { # METHOD URL [JSON_FILE]
  local attempt
  for ((attempt = 1; ; attempt++)); do
    api_send "$@"
    if [[ $api_status == 2* ]]; then return 0; fi
    if [[ $1 == POST ]] && api_uncertain; then return 1; fi
    api_wait "$attempt" || return 1
  done
}

# Sets $api_match to the first thing that the filter prints for an item of a paged list.
api_find() { # URL JQ_FILTER [JQ_OPTION...]
  local url=$1
  api_match=
  # The token follows a link only within the API.
  while [[ -z $api_match && $url == "$GITHUB_API_URL"/* ]]; do
    api GET "$url" || return 1
    api_match=$(jq -r "${@:3}" "first(.[] | $2)" "$api_body") || return 1
    url=$(api_header link | sed -n 's/.*<\([^>]*\)>; *rel="next".*/\1/p')
  done
}

api_problem() {
  echo "status $api_status $(jq -r '.message // empty' "$api_body" 2>/dev/null | head -c 200)"
}
