"""The JSON API."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["core.api.SessionAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["core.api.Parser"],
    "DEFAULT_RENDERER_CLASSES": ["core.api.Renderer"],
    "EXCEPTION_HANDLER": "core.api.handle_exception",
}
