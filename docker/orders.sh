#!/usr/bin/env bash
# Prints made-up orders as lines of JSON, about a thousand a second, until it is stopped.
set -eu

cities=(Accra Kyoto Lima Oslo Perth Quito)
id=$(($(date +%s) * 10000))
while true; do
  now=$(date -u +%FT%TZ)
  for ((left = 500 + RANDOM % 1000; left > 0; left--)); do
    printf '{"id":%d,"customer":%d,"city":"%s","cents":%d,"created_at":"%s"}\n' \
      $((id++)) "$RANDOM" "${cities[RANDOM % ${#cities[@]}]}" $((99 + RANDOM % 20000)) "$now"
  done
  sleep 1
done
