import sqlite3
from contextlib import closing

from tests.support.pools import write_folder


def query(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql).fetchall()


def test_an_older_home_is_copied_and_then_brought_up_to_date(installation):
    installation.run("migrate", "auth")
    installation.run("import_pool", "p", write_folder(installation.folder / "p", "alpha", 1))

    [backup] = installation.home.glob("backups/*")
    assert query(backup, "SELECT count(*) FROM auth_user") == [(0,)]
    assert not query(backup, "SELECT * FROM sqlite_master WHERE name = 'modelzoo_pool'")
    assert query(installation.home / "db.sqlite3", "SELECT name FROM modelzoo_pool") == [("p",)]


def test_migrating_by_hand_makes_the_copy_too(installation):
    for arguments in (["auth"], [], []):
        installation.run("migrate", *arguments)
    assert len(list(installation.home.glob("backups/*"))) == 1


def test_a_newer_home_is_left_alone(installation):
    installation.run("migrate")
    query(
        installation.home / "db.sqlite3",
        "INSERT INTO django_migrations (app, name, applied) VALUES ('raters', '99', '2030-01-01')",
    )
    assert "newer PixelJury" in installation.refuse("serve")


def test_postgresql_is_migrated_by_its_admin(installation, postgres_url):
    installation.environment["DATABASE_URL"] = postgres_url
    assert "Run the `migrate` command" in installation.refuse("serve")
