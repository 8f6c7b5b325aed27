"""Check that a trained folder loads, then upload it to the Hugging Face Hub in one commit."""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a saved model, or bundled")
    parser.add_argument("repo_id", metavar="REPO_ID", help="such as your-name/guji-ner-histories")
    parser.add_argument("--private", action="store_true", help="create a private repository")
    parser.add_argument("--dry-run", action="store_true", help="list the files and upload nothing")


def run(options: Namespace) -> None:
    from ..hub.upload import publish

    lines = publish(
        options.folder, options.repo_id, private=options.private, dry_run=options.dry_run
    )
    print("\n".join(lines))
