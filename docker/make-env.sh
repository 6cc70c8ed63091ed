#!/bin/sh
# make-env.sh SHOP_FOLDER [STATE_FOLDER]: writes docker/.env with new secrets. The first folder holds
# int2ba.toml. The second, by default SHOP_FOLDER-state, gets all that the containers write.
set -eu
target=$(dirname "$0")/.env
shop=$(cd "${1:?Name the folder that holds int2ba.toml and your exports}" && pwd)
[ -f "$shop/int2ba.toml" ] || { echo "There is no int2ba.toml in $shop." >&2; exit 1; }
[ ! -e "$target" ] || { echo "$target exists, and the database uses its password." >&2; exit 1; }

secret() { head -c "$1" /dev/urandom | base64 | tr -d '\n' | tr '+/' '-_'; }
umask 077
mkdir -p "${2:-$shop-state}"
state=$(cd "${2:-$shop-state}" && pwd)
# The containers run as you, so that you can query the results. They never run as root.
user=$(id -u):$(id -g)
if [ "$(id -u)" = 0 ]; then
    user=1000:1000
    chown "$user" "$state"
fi
cat > "$target" <<END
SHOP_FOLDER='$shop'
STATE_FOLDER='$state'
RUN_AS=$user
ADMIN_PASSWORD=$(secret 18)
POSTGRES_PASSWORD=$(secret 24)
API_SECRET=$(secret 33)
JWT_SECRET=$(secret 66)
FERNET_KEY=$(secret 32)
END
echo "Wrote $target. Sign in to Airflow as admin, with ADMIN_PASSWORD from that file."
echo "The results will be in $state/home/results.duckdb."
