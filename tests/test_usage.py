def test_help_lists_the_commands(hipwright):
    assert "Usage: hipwright COMMAND" in hipwright("--help").stdout


def test_an_unknown_command_is_wrong_usage(hipwright):
    assert "'port' is not a command" in hipwright("port", status=2).stderr
