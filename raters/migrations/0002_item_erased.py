from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("raters", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="erased",
            field=models.PositiveIntegerField(
                default=0, help_text="Answers erased with their raters."
            ),
        ),
    ]
