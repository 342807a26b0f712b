"""The graded tasks as an OpenEnv server, and its client. They need the extra `nestsmith[openenv]`."""

try:
    from nestsmith.serve.app import create_app
    from nestsmith.serve.client import PassOrderClient
    from nestsmith.serve.models import PassAction, PassObservation, PassState
except ModuleNotFoundError as missing:
    missing.add_note("The server needs an extra: pip install 'nestsmith[openenv]'")
    raise

__all__ = ["PassAction", "PassObservation", "PassOrderClient", "PassState", "create_app"]
