"""Recognises, by name, the files and folders in which credentials are commonly kept."""

from fnmatch import fnmatchcase
from pathlib import PurePath

_PATTERNS = """
    .env* *.env *.env.* .dev.vars .flaskenv *.tfvars *.tfstate *.tfstate.*
    .netrc _netrc .npmrc .yarnrc.yml .pypirc .pgpass .my.cnf .htpasswd .vault-token .*_history
    .git .git-credentials .ssh .gnupg .aws .azure .kube .docker gcloud kubeconfig
    id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx
    credentials .credentials* credentials.json credentials.toml credentials.y*ml
    secrets .secrets* secrets.json secrets.toml secrets.y*ml
    auth.json token.json client_secret*.json service?account*.json
""".split()  # noqa: SIM905 (a list would take a line for each)
_TEMPLATES = (".example", ".sample", ".template")


def holds_credentials(path: PurePath) -> bool:
    # Lower case, because on macOS and Windows .ENV opens .env.
    names = (part.lower() for part in path.parts)
    return any(
        fnmatchcase(name, pattern)
        for name in names
        if not name.endswith(_TEMPLATES)
        for pattern in _PATTERNS
    )
