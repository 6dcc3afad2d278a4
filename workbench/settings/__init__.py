"""Django's settings, by subject."""

from workbench.settings.accounts import *  # noqa: F403
from workbench.settings.api import *  # noqa: F403
from workbench.settings.base import *  # noqa: F403
from workbench.settings.logs import *  # noqa: F403
from workbench.settings.security import *  # noqa: F403
from workbench.settings.services import *  # noqa: F403
from workbench.settings.webhooks import *  # noqa: F403
