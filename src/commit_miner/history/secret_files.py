"""The paths of files that exist to hold credentials. Their content is never read.

A program is never one of them by its name alone, or naming it `secrets.py` would hide its flaws.
"""

_PROGRAM = r"""[cm]?[jt]sx? | py[ix]? | rb | go | rs | c | h | cc | [ch]pp | cs | java | kts? | php
    | swift | scala | exs? | erl | lua | pl | dart | vue | m | in | ac | am | mk"""
_NOT_A_PROGRAM = rf"(?! [^/]* \. (?: {_PROGRAM} ) $ )"
_NOT_AN_EXAMPLE = r"(?! [^/]* [._-] (?: example | sample | template | dist | pub ) (?: \. | $ ) )"
_DATA = r"json | ya?ml | toml | ini | cfg | conf | txt | xml | properties | csv | plist | enc"
_STAGE = r"prod(?:uction)? | stag(?:e|ing) | dev(?:elopment)? | local | live | test | qa | uat | ci"

# Matched in verbose mode, against a path with a leading slash.
SECRET_PATH = rf"""(?i)
    (?<! \.github/workflows ) / {_NOT_A_PROGRAM} {_NOT_AN_EXAMPLE} (?:
        \.env (?: rc )? (?: [._~-] [^/]* )?
      | env (?: [._-] (?: {_STAGE} | secrets? | bak | backup ) )+ (?: \. (?: {_DATA} ) )?
      | [^/]* \.env \. (?: {_STAGE} | bak | old )
      | \.dev\.vars (?: \.[^/]* )?
      | id_ (?: rsa | dsa | ecdsa | ed25519 ) (?: [._-] [^/]* )?
      | (?: [^/.]* [._-] )? kubeconfig (?: [._-] (?: {_STAGE} ) )? (?: \. (?: {_DATA} ) )?
      | \.? (?: credentials? | secrets? ) (?: [._-] (?: {_STAGE} ) )*
      | (?: [^/]{{0,60}} [._-] )? (?: credentials? | secrets? ) (?: [._-] [^/]{{0,80}} )?
        (?<! \.schema ) \. (?: {_DATA} )
      | (?: service [_-]? account [_-]? key | [^/]{{0,60}} firebase-adminsdk ) [^/]* \.json
    ) (?: \. (?: bak | old | orig ) | ~ )? $
    | / [._] (?: netrc | npmrc | pypirc | htpasswd | git-credentials | pgpass | my\.cnf | dockercfg
        | s3cfg | boto | vault-token | vault[_-]pass (?: word )? (?: \.txt )? | terraformrc ) $
    | / \. (?: ssh | gnupg | aws | azure | kube | gcloud | password-store ) /
    | / \.docker/config\.json $ | / ssh_host_ \w{{1,10}} _key $
    | (?: deploy | github | gitlab | server ) _ (?: rsa | ecdsa | ed25519 ) $
    | \. (?: env | pem | key | p8 | p12 | pfx | ppk | jks | keystore | kdbx | keytab | ovpn
        | tfstate | tfvars (?: \.json )? ) (?: \. (?: bak | backup | old | orig ) | ~ )? $
"""
