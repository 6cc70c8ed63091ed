# Trains on a GPU: docker compose -f docker/compose.yaml -f docker/compose.cuda.yaml up --build
services:
  scheduler:
    image: int2ba:cuda
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args: {TORCH: cuda}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
