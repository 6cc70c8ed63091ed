#!/bin/sh
# make-env.sh SHOP_FOLDER: writes docker/.env with new secrets. The folder holds int2ba.toml.
set -eu
target=$(dirname "$0")/.env
shop=$(cd "${1:?Name the folder that holds int2ba.toml and your exports}" && pwd)
[ -f "$shop/int2ba.toml" ] || { echo "There is no int2ba.toml in $shop." >&2; exit 1; }
[ ! -e "$target" ] || { echo "$target exists, and the database uses its password." >&2; exit 1; }

secret() { head -c "$1" /dev/urandom | base64 | tr -d '\n' | tr '+/' '-_'; }
umask 077
cat > "$target" <<END
SHOP_FOLDER='$shop'
ADMIN_PASSWORD=$(secret 18)
POSTGRES_PASSWORD=$(secret 24)
API_SECRET=$(secret 33)
JWT_SECRET=$(secret 66)
FERNET_KEY=$(secret 32)
END
echo "Wrote $target. Sign in to Airflow as admin, with ADMIN_PASSWORD from that file."
