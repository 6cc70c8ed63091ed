#!/bin/sh
# install.sh FOLDER cpu|cuda: Int2Ba, Airflow and TorchServe at their locked versions, in a new venv.
set -eu
folder=$1
source=$(cd "$(dirname "$0")/.." && pwd)
export PIP_NO_CACHE_DIR=1

python3 -m venv "$folder"
case $2 in
    # The usual Linux build of torch brings CUDA with it: several gigabytes that a CPU never uses.
    cpu) "$folder/bin/pip" install --no-deps --constraint "$source/constraints.txt" \
        --index-url "${TORCH_CPU_INDEX:-https://download.pytorch.org/whl/cpu}" torch ;;
    cuda) ;;
    *) echo "The second argument must be cpu or cuda." >&2; exit 2 ;;
esac
"$folder/bin/pip" install --constraint "$source/requirements.lock" \
    "${source}[airflow,serve]" "apache-airflow[postgres]"
ln -s "$("$folder/bin/int2ba" dags-folder)" "$folder/dags"
