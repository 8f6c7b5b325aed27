#!/usr/bin/env bash
# The papers' grids at the scale of two cores. Finished cells are skipped and a killed training
# resumes, so this can be stopped and run again at any time.
#
#   GUJI_NER_DATA=DIR benchmarks/papers.sh
#
# DIR/evahan2025 holds X_train.txt and X_dev.txt for X = A, B and C.
set -euo pipefail
data=${GUJI_NER_DATA:?set it to the folder that holds evahan2025}/evahan2025
results=${RESULTS:-$(dirname "$0")/results}

study() {
  guji-ner study "$@" --backbone google-bert/bert-base-chinese --encoder-layers 4 \
    --num_train_epochs 4 --output "$results" >/dev/null
}
on() {
  local set=$1
  shift
  study "$@" --dataset "$set" --train "$data/${set}_train.txt" --dev "$data/${set}_dev.txt"
}

on B ablation
on C ablation
# bf16 is more than twice as fast on a CPU that has it, and far slower on one that has not.
on A ablation --no-bilstm --bf16
study ablation --no-bilstm --bf16 --dataset hybrid --drop-types NB NO NG \
  --train "$data/A_train.txt" "$data/B_train.txt" --dev "$data/B_dev.txt"
on B schedulers --bf16
