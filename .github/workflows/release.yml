# Releases the version in package.json, and moves its major tag, such as v1, to the same commit.
name: Release

on:
  workflow_dispatch:

permissions: {}

concurrency:
  group: release

jobs:
  # Among the checks: the committed dist/ is what the source builds.
  checks:
    if: github.ref_name == github.event.repository.default_branch
    uses: ./.github/workflows/ci.yml
    permissions:
      contents: read

  release:
    needs: checks
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Tag the version, and move the major tag
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          tag=v$(jq --raw-output .version package.json)
          refs="repos/$GH_REPO/git/refs"

          # This fails if the tag exists, so a released version never moves.
          gh api --silent "$refs" -f ref="refs/tags/$tag" -f sha="$GITHUB_SHA"
          if [[ $tag == *-* ]]; then
            gh release create "$tag" "$(npm pack --silent)" --verify-tag --generate-notes --prerelease
            exit
          fi
          gh release create "$tag" "$(npm pack --silent)" --verify-tag --generate-notes

          major=${tag%%.*}
          if gh api --silent "repos/$GH_REPO/git/ref/tags/$major"; then
            gh api --silent --method PATCH "$refs/tags/$major" -f sha="$GITHUB_SHA" -F force=true
          else
            gh api --silent "$refs" -f ref="refs/tags/$major" -f sha="$GITHUB_SHA"
          fi
