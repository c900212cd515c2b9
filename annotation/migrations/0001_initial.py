import annotation.models.ratings
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('seat', models.CharField(choices=[('review', 'Review'), ('adjudication', 'Adjudication'), ('lead', 'Lead'), ('check', 'Check'), ('practice', 'Practice')], default='review', max_length=16)),
                ('round', models.PositiveSmallIntegerField(default=1)),
                ('swapped', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('token', models.CharField(default=annotation.models.ratings.new_token, max_length=32, unique=True)),
                ('state', models.CharField(choices=[('open', 'Open'), ('rated', 'Rated'), ('skipped', 'Skipped'), ('lost', 'Lost')], default='open', max_length=8)),
                ('criteria', models.JSONField()),
                ('skip_reason', models.TextField(blank=True)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Gold',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('scores', models.JSONField()),
                ('reason', models.TextField()),
                ('example', models.BooleanField(default=False)),
                ('was_example', models.BooleanField(default=False)),
                ('recorded_at', models.DateTimeField(auto_now=True)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Intervention',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('action', models.CharField(choices=[('reopened', 'Reopened'), ('returned', 'Returned'), ('withdrew', 'Withdrew')], max_length=16)),
                ('reason', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.BigIntegerField()),
                ('state', models.CharField(choices=[('open', 'Open'), ('leased', 'Leased'), ('settled', 'Settled'), ('parked', 'Parked')], default='open', max_length=8)),
                ('stage', models.PositiveSmallIntegerField(choices=[(1, 'First'), (2, 'Second'), (3, 'Adjudication')], default=1)),
                ('round', models.PositiveSmallIntegerField(default=1)),
                ('seen_by', models.TextField(blank=True)),
                ('skips', models.PositiveSmallIntegerField(default=0)),
                ('swapped', models.BooleanField(default=False)),
                ('lease_until', models.DateTimeField(null=True)),
                ('disputed', models.JSONField(default=list)),
                ('resolution', models.CharField(blank=True, choices=[('agreed', 'Agreed'), ('adjudicated', 'Adjudicated'), ('lead', 'Lead')], max_length=16)),
                ('settled_at', models.DateTimeField(null=True)),
                ('names_a_model', models.BooleanField(default=False)),
                ('revealed_at', models.DateTimeField(null=True)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Participant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('listed_reviewer', models.BooleanField(default=False)),
                ('listed_adjudicator', models.BooleanField(default=False)),
                ('paused', models.BooleanField(default=False)),
                ('qualified', models.BooleanField(default=False)),
                ('practice_round', models.PositiveSmallIntegerField(default=1)),
                ('unblinded', models.BooleanField(default=False)),
                ('looked_at', models.DateTimeField(null=True)),
                ('rated', models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Queue',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('review', 'Review'), ('session', 'Session')], default='review', max_length=16)),
                ('name', models.CharField(max_length=100)),
                ('state', models.CharField(choices=[('building', 'Building'), ('open', 'Open'), ('paused', 'Paused'), ('closed', 'Closed')], default='building', max_length=16)),
                ('tolerance', models.PositiveSmallIntegerField(default=0)),
                ('seed', models.BigIntegerField(default=0)),
                ('stratify_by', models.TextField(blank=True)),
                ('pair_share', models.FloatField(default=1)),
                ('baseline', models.TextField(blank=True)),
                ('question', models.TextField(blank=True)),
                ('guidelines', models.TextField(blank=True)),
                ('anyone_reviews', models.BooleanField(default=True)),
                ('anyone_adjudicates', models.BooleanField(default=True)),
                ('hide_reviews', models.BooleanField(default=False)),
                ('mask_names', models.BooleanField(default=False)),
                ('model_names', models.JSONField(default=list)),
                ('lease_minutes', models.PositiveIntegerField(default=30)),
                ('practice_items', models.PositiveSmallIntegerField(default=0)),
                ('pass_mark', models.FloatField(default=0.8)),
                ('check_rate', models.FloatField(default=0)),
                ('revision', models.PositiveIntegerField(default=0)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='Rater',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
            ],
        ),
        migrations.CreateModel(
            name='Rating',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('seat', models.CharField(choices=[('review', 'Review'), ('adjudication', 'Adjudication'), ('lead', 'Lead'), ('check', 'Check'), ('practice', 'Practice')], default='review', max_length=16)),
                ('round', models.PositiveSmallIntegerField(default=1)),
                ('swapped', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('status', models.CharField(choices=[('counted', 'Counted'), ('superseded', 'Superseded'), ('late', 'Late'), ('withdrawn', 'Withdrawn')], default='counted', max_length=16)),
                ('place', models.PositiveIntegerField(default=0)),
                ('scores', models.JSONField()),
                ('both_bad', models.BooleanField(default=False)),
                ('seconds', models.FloatField(null=True)),
                ('comment', models.TextField(blank=True)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Remark',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
        ),
    ]
