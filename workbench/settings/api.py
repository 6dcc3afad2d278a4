"""The JSON API."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "core.protocol.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["core.protocol.Parser"],
    "DEFAULT_RENDERER_CLASSES": ["core.protocol.Renderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "core.protocol.Negotiation",
    "EXCEPTION_HANDLER": "core.protocol.handle_exception",
}
