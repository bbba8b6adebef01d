from django.http import HttpRequest, JsonResponse
from django.urls import include, path
from djstripe.models import Subscription


def access(request: HttpRequest, customer: str) -> JsonResponse:
    """Whether a customer may use the product, from the app's own tables."""
    return JsonResponse({"active": Subscription.objects.active().filter(customer_id=customer).exists()})


urlpatterns = [
    path("health", lambda request: JsonResponse({})),
    path("access/<customer>", access),
    path("stripe/", include("djstripe.urls", namespace="djstripe")),
]
