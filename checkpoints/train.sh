#!/usr/bin/env bash
# Trains the shipped classic networks: checkpoints/train.sh PLAYERS [LAST_STAGE]. Run it again to go on after a break.
#
# Each stage stores games of the stage before, the first those of net-v1, and goes through them twice.
set -euo pipefail
players=${1:-}
ludo=${LUDO:-ludo}

case $players in
  2) width=160 games=(250000 150000 400000 400000) shipped=4 lambda=0.7 ;;
  3) width=128 games=(80000 55000 135000) shipped=2 lambda=0.8 ;;
  4) width=128 games=(55000 38000 76000 76000 76000) shipped=5 lambda=0.8 ;;
  *) echo "usage: checkpoints/train.sh 2|3|4 [LAST_STAGE]" >&2; exit 2 ;;
esac
last_stage=${2:-$shipped}
rates=(0.004 0.002 0.0015 0.001 0.0007)

player=net-v1
start=(--widths "$width,32,32" --activation squared_relu --views seats --residual true
  --inputs places,stacks,exposure,pairs,threats,attackers,faces,openings,turn)
for stage in $(seq "$last_stage"); do
  run=runs/classic-$players-stage-$stage
  count=${games[stage - 1]}
  if [ ! -f "$run/evaluator.safetensors" ]; then
    [ -f "$run.games" ] || "$ludo" self-play "$player" --players "$players" --games "$count" --seed "$stage" \
      --lambda "$lambda" --explore 0.05 --out "$run.games"
    "$ludo" train --resume --out "$run" --data "$run.games" --games $((2 * count)) --seed "$stage" "${start[@]}" \
      --learning-rate "${rates[stage - 1]}" --final-learning-rate 0 --layer-rates 1,0.5,0.5,0.1 --warm-up-steps 1000 \
      --weight-decay 0.01 --batch-size 1024 --reuse 1 --monitor-games 0 --no-benchmark
  fi
  player=$run
  start=(--init "$run")
done
