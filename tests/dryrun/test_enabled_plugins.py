"""A session has the plugins that its settings enable from a marketplace in the project."""

import json

import pytest

from tests.projects import SETTINGS, settings


@pytest.mark.parametrize(("is_enabled", "decision"), [(True, "deny"), (False, "ask")])
def test_a_plugins_guard_decides(project, is_enabled, decision):
    markets = {"team": {"source": {"source": "directory", "path": "./market"}}}
    listing = {"name": "team", "owner": {"name": "Team"}, "plugins": [{"name": "guard", "source": "./guard"}]}
    project.write(
        {
            SETTINGS: json.dumps({"extraKnownMarketplaces": markets, "enabledPlugins": {"guard@team": is_enabled}}),
            "market/.claude-plugin/marketplace.json": json.dumps(listing),
            "market/guard/.claude-plugin/plugin.json": '{"name": "guard"}',
            "market/guard/hooks/hooks.json": settings("echo No >&2; exit 2", matcher="Bash"),
        }
    )
    assert json.loads(project.cli("decide", "Bash", "touch a", "--format", "json").stdout)["decision"] == decision
    assert project.cli("list").stdout.count("hooks.json:") == 1
