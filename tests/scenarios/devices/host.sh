# shellcheck shell=bash
# A stand-in host beneath $SLUICE_HOST_ROOT, with the stand-in NVML of tests/nvml.
built=$(realpath "${SLUICE_BIN:-$SCENARIO_DIR/../../../build/bin}")
export SLUICE_HOST_ROOT=$CLUSTER_DIR/host LD_LIBRARY_PATH=$built/../tests/nvml PATH=$built:$PATH
[[ -e $LD_LIBRARY_PATH/libnvidia-ml.so.1 ]] || echo "the stand-in NVML is not built"

# put FILE LINE...: of that host.
put() {
  mkdir -p "$(dirname "$SLUICE_HOST_ROOT/$1")"
  printf '%s\n' "${@:2}" >"$SLUICE_HOST_ROOT/$1"
}

# nvidia INDEX MINOR NAME [CPUS]: a GPU on bus 16 + INDEX.
nvidia() {
  local address
  address=$(printf '0000:%02x:00.0' $((16 + $1)))
  put "nvml/$1/name" "$3"
  put "nvml/$1/minor" "$2"
  put "nvml/$1/bus" $((16 + $1))
  put "nvml/$1/millijoules" 5000000
  put "dev/nvidia$2"
  put "sys/bus/pci/devices/$address/local_cpulist" "${4:-}"
  put "proc/driver/nvidia/gpus/$address/information" "Model:   $3" "Device Minor:    $2"
  touch "$SLUICE_HOST_ROOT/nvml/$1/"{processes,graphics,memory}
}

# drm INDEX VENDOR DEVICE
drm() {
  local folder=sys/class/drm/renderD$((128 + $1))/device
  put "$folder/vendor" "$2"
  put "$folder/device" "$3"
  put "$folder/uevent" DRIVER=some "PCI_SLOT_NAME=0000:4$1:00.0"
  put "$folder/drm/card$1/dev"
}

# A node's line for the processors that this machine has.
this_host() { slurmd -C | head -1 | sed -E "s/NodeName=[^ ]*/NodeName=$1/; s/ (RealMemory|Gres)=[^ ]*//g"; }

unroot() { sed "s#$SLUICE_HOST_ROOT##g"; }
