# Pushing a tag such as v0.1.0 publishes the programs, the charts and the images.
# It needs the variable IMAGE_PREFIX (HOST/PATH) and the secrets REGISTRY_USER and REGISTRY_PASSWORD.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v5
      - name: The tag is the version of the programs and the charts
        run: |
          grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          for chart in deploy/charts/*; do grep -qx "appVersion: ${GITHUB_REF_NAME#v}" "$chart/Chart.yaml"; done
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - run: .ci/run
      - run: .ci/check-installs

  build:
    needs: check
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-22.04}
          - {arch: arm64, runner: ubuntu-22.04-arm}
    runs-on: ${{ matrix.runner }}
    env:
      ARCH: ${{ matrix.arch }}
      IMAGE_PREFIX: ${{ vars.IMAGE_PREFIX }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 && rustup default 1.95
      - name: Programs
        run: |
          cargo build --release --locked --package unstick --package unstick-server --package unstick-collector
          tar -czf "unstick-$GITHUB_REF_NAME-linux-$ARCH.tar.gz" LICENSE \
            -C target/release unstick kubectl-unstick unstick-server unstick-collector
      - uses: actions/upload-artifact@v4
        with:
          name: programs-${{ matrix.arch }}
          path: unstick-*.tar.gz
      - name: Images
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "${IMAGE_PREFIX%%/*}" --username "$REGISTRY_USER" --password-stdin <<< "$REGISTRY_PASSWORD"
          for program in unstick-server unstick-collector; do
            image="$IMAGE_PREFIX/$program:${GITHUB_REF_NAME#v}-$ARCH"
            docker build --file deploy/images/Containerfile --build-arg "PROGRAM=$program" --tag "$image" .
            docker run --rm --read-only "$image" --version
            docker push "$image"
          done

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      IMAGE_PREFIX: ${{ vars.IMAGE_PREFIX }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: One image for both architectures, and charts that name it
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "${IMAGE_PREFIX%%/*}" --username "$REGISTRY_USER" --password-stdin <<< "$REGISTRY_PASSWORD"
          for program in unstick-server unstick-collector; do
            image="$IMAGE_PREFIX/$program:${GITHUB_REF_NAME#v}"
            docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
            sed -i "s|repository: $program|repository: $IMAGE_PREFIX/$program|" "deploy/charts/$program/values.yaml"
            helm package "deploy/charts/$program" --destination dist
          done
      - name: Release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes -- *
